package io.fiberboot.jdbc;

/**
 * How many connections background work leaves to the others. It is not thread-safe.
 *
 * <p>The load is a moving average of the number of connections that the others hold. The reserve is that load plus a
 * multiple of its square root, as random arrivals stray from their mean by about that much. A peak would be the wrong
 * measure: after each pause of the JVM it would keep several connections idle.
 */
final class Reserve {
    /** The time in which the load covers 63% of a change. After a second, 4% is left. */
    private static final double MEMORY_NANOS = 300e6;

    /** With this multiple, one connection is enough for as long as it is in use for a quarter of the time. */
    private static final double MARGIN = 1.5;

    private int held;
    private double load;
    private long updatedAt;

    Reserve(long now) {
        updatedAt = now;
    }

    /** Records that a connection has been taken, with 1, or returned, with -1. */
    void change(int difference, long now) {
        advanceTo(now);
        held += difference;
    }

    /** Returns the reserve: at least one connection and never all, so none in a pool of one. */
    int size(int poolSize, long now) {
        advanceTo(now);
        int wanted = (int) Math.ceil(load + MARGIN * Math.sqrt(load));
        return Math.min(Math.max(1, wanted), poolSize - 1);
    }

    private void advanceTo(long now) {
        // Callers read the clock before they take the lock, so times may come out of order.
        if (now - updatedAt > 0) {
            load = held + (load - held) * Math.exp((double) (updatedAt - now) / MEMORY_NANOS);
            updatedAt = now;
        }
    }
}
