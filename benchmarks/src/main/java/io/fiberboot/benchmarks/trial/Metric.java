package io.fiberboot.benchmarks.trial;

/** A kind of figure that a trial reports. */
public enum Metric {
    NANOS("ns"),
    MILLIS("ms"),
    BYTES("B"),
    P50("ms"),
    P99("ms"),
    // The 90th percentile of the wait for each kind of lock.
    CAFFEINE("ms"),
    MAP("ms"),
    WRITELOCK("ms"),
    /** The 99th percentile of the health probe. */
    PROBE("ms"),
    REQUESTS("requests/s"),
    ERRORS("calls"),
    /** Answered with 503. */
    REFUSALS("calls"),
    /** Given up by the client, or cut off. */
    UNANSWERED("calls"),
    /** Begun after the caller had given up. */
    LATE("calls"),
    HEAP("MB"),
    THROUGHPUT("jobs/s"),
    CPU("µs/s"),
    SHARE("%"),
    /** Time spent compiling during the window. Much of it means that the warm-up was too short. */
    JIT("ms");

    private final String unit;

    Metric(String unit) {
        this.unit = unit;
    }

    public String unit() {
        return unit;
    }

    /** Hands a figure to the harness. */
    public void report(double value) {
        System.out.println(name() + "=" + value);
    }

    /** The same, from a process that measures several cells. */
    public void report(String cell, double value) {
        System.out.println(cell + " " + name() + "=" + value);
    }
}
