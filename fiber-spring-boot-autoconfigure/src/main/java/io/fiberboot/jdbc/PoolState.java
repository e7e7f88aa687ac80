package io.fiberboot.jdbc;

/** What a pool is set to do. It can change at any time, and reading it does not block. */
interface PoolState {
    /** Returns the most connections that it may have, which is at least one. */
    int size();

    long timeoutNanos();

    /** Tells whether it has been told to keep all callers waiting, with no timeout. */
    boolean isSuspended();
}
