package io.fiberboot.internal.gate;

/**
 * How many of a pool's connections stay idle for some others. It is not thread-safe.
 *
 * <p>The load is a moving average of the number of connections that the others hold. They should have room for that load plus a
 * multiple of its square root, as random arrivals stray from their mean by about that much. A peak would be the wrong
 * measure: after each pause of the JVM it would keep several connections idle.
 */
final class Reserve {
    /** A reserve is at most one connection in so many. */
    static final int LARGEST_PART = 5;
    /** The time in which the load covers 63% of a change. After a second, 4% is left. */
    private static final double MEMORY_NANOS = 300e6;

    /** With this multiple, one connection is enough for as long as it is in use for a quarter of the time. */
    private static final double MARGIN = 1.5;

    /** The average is brought up to date no more often than this, as most holds are far shorter. */
    private static final long STEP_NANOS = 1_000_000;

    private int held;
    private double load;
    private long updatedAt;

    /** The sum of the holds between the last update and {@link #countedUntil}, in nanoseconds. */
    private double heldTime;

    private long countedUntil;

    Reserve(long now) {
        updatedAt = now;
        countedUntil = now;
    }

    /** Records that a connection has been taken, with 1, or returned, with -1. */
    void change(int difference, long now) {
        advanceTo(now);
        held += difference;
    }

    /** Returns how many connections are to stay idle: at least one and at most a fifth, but none in a pool of one. */
    int size(int poolSize, long now) {
        advanceTo(now);
        int wanted = (int) Math.ceil(load + MARGIN * Math.sqrt(load)) - held;
        return poolSize == 1 ? 0 : Math.clamp(wanted, 1, Math.max(1, poolSize / LARGEST_PART));
    }

    private void advanceTo(long now) {
        // Callers read the clock before they take the lock, so times may come out of order.
        if (now - countedUntil > 0) {
            heldTime += held * (double) (now - countedUntil);
            countedUntil = now;
        }
        if (now - updatedAt >= STEP_NANOS) {
            double elapsed = (double) (now - updatedAt);
            double mean = heldTime / elapsed;
            load = mean + (load - mean) * Math.exp(-elapsed / MEMORY_NANOS);
            heldTime = 0;
            updatedAt = now;
        }
    }
}
