package io.fiberboot.benchmarks.service;

/** What the flooded endpoint does, how many clients flood it, and the bulkhead that suits it best. */
public enum Work {
    /** Writes orders with Jackson through gzip. */
    COMPUTE(400, 2, 1),

    /** Holds a connection. */
    DATABASE(400, 9, 9),

    /** Sleeps, as a call to another service does. */
    UPSTREAM(400, 400, 400),

    /** Each of those three in turn. */
    MIXED(400, 16, 16),

    SHORT_COMPUTE(40, 2, 1),
    LONG_COMPUTE(4, 2, 1),

    /** Holds a connection for one to ten times as long as {@link #DATABASE}. */
    SLOW_DATABASE(400, 9, 9),

    /** As {@link #LONG_COMPUTE}, but in the endpoint that answers quotes. */
    OWN_ENDPOINT(4, 0, 0);

    public static final int HOLD_MILLIS = 50;
    public static final int UPSTREAM_MILLIS = 200;
    public static final int SHORT_MILLIS = 50;
    public static final int LONG_MILLIS = 1_000;

    private final int clients;
    private final int onPlatformThreads;
    private final int onVirtualThreads;

    Work(int clients, int onPlatformThreads, int onVirtualThreads) {
        this.clients = clients;
        this.onPlatformThreads = onPlatformThreads;
        this.onVirtualThreads = onVirtualThreads;
    }

    public int clients() {
        return clients;
    }

    public int bulkhead(Setup setup) {
        return setup == Setup.VIRTUAL_THREADS ? onVirtualThreads : onPlatformThreads;
    }

    /** Returns how long a request computes, or 0 if it does anything else. */
    int burnMillis() {
        return switch (this) {
            case SHORT_COMPUTE -> SHORT_MILLIS;
            case LONG_COMPUTE, OWN_ENDPOINT -> LONG_MILLIS;
            case COMPUTE, DATABASE, UPSTREAM, MIXED, SLOW_DATABASE -> 0;
        };
    }

    String path(boolean marked) {
        return this == OWN_ENDPOINT ? "/quotes/" + Shop.DEAR_QUOTE : (marked ? "/bulk/marked/" : "/bulk/plain/") + this;
    }
}
