package io.fiberboot.benchmarks.load;

/** What the urgent calls and the bulk jobs of a trial do. */
interface Workload extends Flood.Job {
    void urgentCall() throws Exception;

    /** Runs the code that is worth compiling before the load begins, briefly and without its waits. */
    default void rehearse() throws Exception {}
}
