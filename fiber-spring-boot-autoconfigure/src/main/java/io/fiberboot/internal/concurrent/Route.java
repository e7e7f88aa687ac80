package io.fiberboot.internal.concurrent;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The requests of one handler or pattern, with the work that they start, and what those have used. There is one instance
 * for each, which the application's own declarations decide and never a client's path. Any thread may use it.
 */
public final class Route {
    /** A route is quick while its turns exceed a quick one by less than this on average. */
    private static final long MOST_MEAN_EXCESS_NANOS = 1_250_000;
    /** No turn counts as exceeding it by more, so that neither a pause of the JVM nor a rare report slows a route down. */
    private static final long MOST_EXCESS_NANOS = 16_000_000;
    /** The average follows about so many turns. */
    private static final int TURNS = 128;
    /** A route is slow after so many slow turns in a row. */
    private static final int SLOW_TURNS = 3;

    private final String name;
    private final AtomicLong carrierNanos = new AtomicLong();
    private final AtomicLong connectionNanos = new AtomicLong();
    // An update of these that is lost in a race only delays the pace.
    private long meanExcessNanos;
    private int slowInARow;

    private volatile Pace pace = Pace.QUICK;
    private volatile boolean newestFirst;

    public Route(String name) {
        this.name = name;
    }

    public String name() {
        return name;
    }

    public void turnEnded(long nanos) {
        carrierNanos.addAndGet(nanos);
        long excess = Math.clamp(nanos - Pace.LONGEST_QUICK_NANOS, 0, MOST_EXCESS_NANOS);
        meanExcessNanos += (excess - meanExcessNanos) / TURNS;
        slowInARow = Pace.of(nanos) == Pace.SLOW ? Math.min(slowInARow + 1, SLOW_TURNS) : 0;
        // A route that does long and short things by turns must not pass for quick after each run of short ones.
        long most = pace == Pace.QUICK ? MOST_MEAN_EXCESS_NANOS : MOST_MEAN_EXCESS_NANOS / 2;
        Pace next = slowInARow == SLOW_TURNS ? Pace.SLOW : meanExcessNanos < most ? Pace.QUICK : Pace.ORDINARY;
        if (pace != next) {
            pace = next;
        }
    }

    /** Says that its long turns have filled the carriers, before enough of them have ended to show in the average. */
    public void crowdsTheCarriers() {
        if (pace == Pace.QUICK) {
            meanExcessNanos = 2 * MOST_MEAN_EXCESS_NANOS;
            pace = Pace.ORDINARY;
        }
    }

    /** Returns what its next turn is likely to be. */
    public Pace pace() {
        return pace;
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
