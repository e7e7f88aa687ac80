package io.fiberboot.internal.concurrent;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The requests of one handler or pattern, with the work that they start, and what those have used. There is one instance
 * for each, which the application's own declarations decide and never a client's path. Any thread may use it.
 */
public final class Route {
    /** A route is light while its turns average less than this. */
    private static final long LIGHT_NANOS = 1_500_000;
    /** A turn counts as no longer, so that one pause of the JVM does not make a light route heavy. */
    private static final long LONGEST_COUNTED_NANOS = 16_000_000;
    /** The average follows about so many turns. */
    private static final int TURNS = 16;

    private final String name;
    private final AtomicLong carrierNanos = new AtomicLong();
    private final AtomicLong connectionNanos = new AtomicLong();
    /** An update that is lost in a race only delays the average. */
    private long meanTurnNanos;

    private volatile boolean heavy;
    private volatile boolean newestFirst;

    public Route(String name) {
        this.name = name;
    }

    public String name() {
        return name;
    }

    public void turnEnded(long nanos) {
        carrierNanos.addAndGet(nanos);
        long mean = meanTurnNanos + (Math.min(nanos, LONGEST_COUNTED_NANOS) - meanTurnNanos) / TURNS;
        meanTurnNanos = mean;
        if (heavy != (mean >= LIGHT_NANOS)) {
            heavy = mean >= LIGHT_NANOS;
        }
    }

    /** Tells whether its next turn is likely to be short. */
    public boolean isLight() {
        return !heavy;
    }

    public void connectionReturned(long heldNanos) {
        connectionNanos.addAndGet(heldNanos);
    }

    /** Returns the sum of its turns. */
    public long carrierNanos() {
        return carrierNanos.get();
    }

    /** Returns the sum of the times for which it has held database connections. */
    public long connectionNanos() {
        return connectionNanos.get();
    }

    /** Tells whether its callers are giving up, so that the newest request has the best chance of being of use. */
    public boolean isNewestFirst() {
        return newestFirst;
    }

    public void setNewestFirst(boolean newestFirst) {
        this.newestFirst = newestFirst;
    }

    @Override
    public String toString() {
        return name;
    }
}
