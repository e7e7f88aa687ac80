package io.fiberboot.benchmarks.service;

/** What the bulk endpoint does, and the bulkhead that suits it best. */
public enum Work {
    /** Writes orders with Jackson through gzip. */
    COMPUTE(2, 1),

    /** Holds a connection. */
    DATABASE(9, 9),

    /** Sleeps, as a call to another service does. */
    UPSTREAM(400, 400),

    /** Each of the others in turn. */
    MIXED(16, 16);

    public static final int HOLD_MILLIS = 50;
    public static final int UPSTREAM_MILLIS = 200;

    private final int onPlatformThreads;
    private final int onVirtualThreads;

    Work(int onPlatformThreads, int onVirtualThreads) {
        this.onPlatformThreads = onPlatformThreads;
        this.onVirtualThreads = onVirtualThreads;
    }

    public int bulkhead(Setup setup) {
        return setup == Setup.VIRTUAL_THREADS ? onVirtualThreads : onPlatformThreads;
    }
}
