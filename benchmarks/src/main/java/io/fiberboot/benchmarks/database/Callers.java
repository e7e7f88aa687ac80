package io.fiberboot.benchmarks.database;

/** Where urgent queries run. */
public enum Callers {
    FIBERS,
    THREADS,
    BOTH;

    boolean isOnFiber(long call) {
        return this == FIBERS || (this == BOTH && call % 2 == 0);
    }
}
