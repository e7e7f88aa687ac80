package io.fiberboot.algorithm;

import java.util.function.LongSupplier;

/**
 * One carrier's account of the time that goes to the two exceptions from priority order. Each is allowed a sixteenth.
 * Counting picks would not do: one in 16, at 50 ms each, is nearly all of the time.
 *
 * <p>A turn is taken to last until the carrier's next pick. The clock is read only around turns that pass someone over.
 */
final class TimeShares {
    /** What a turn is charged to. */
    enum Turn {
        /** No lower priority is waiting. */
        UNCONTESTED,
        /** It goes before a lower priority, and earns that some time. */
        PASSING,
        /** It goes to a lower priority. */
        SHARE,
        /** It goes out of order to a fiber that woke from a lock. */
        BOOST
    }

    /** The time of the others for each unit that an exception gets. */
    private static final int OTHERS = 15;

    /** What the boost may save up. */
    private static final long MOST_BOOST_NANOS = 250_000;

    /** What it may owe. One very long turn must not leave the locks without a boost for minutes. */
    private static final long MOST_BOOST_DEBT_NANOS = 250_000_000;

    /** Whether the last pick was a boost past a higher priority, which never happens twice in a row. */
    boolean boostedPastHigher;

    private final LongSupplier clock;
    private Turn turn = Turn.UNCONTESTED;
    private long accountedUntil;
    private boolean upToDate;
    private long shareNanos;
    private long boostNanos = MOST_BOOST_NANOS;
    private int picksPast;

    TimeShares() {
        this(System::nanoTime);
    }

    TimeShares(LongSupplier clock) {
        this.clock = clock;
        this.accountedUntil = clock.getAsLong();
    }

    /** Says that the carrier is free to pick. */
    void endTurn() {
        upToDate = false;
        if (turn == Turn.UNCONTESTED) {
            picksPast = 0;
            shareNanos = Math.min(shareNanos, 0);
        } else {
            account();
            picksPast = Math.min(picksPast + 1, OTHERS);
            turn = Turn.UNCONTESTED;
        }
    }

    void beginTurn(Turn kind) {
        if (kind != Turn.UNCONTESTED) {
            account();
        }
        turn = kind;
    }

    /** A few fibers of a higher priority are no saturation, however long they take, and keep their strict order. */
    boolean isShareDue() {
        return picksPast == OTHERS && shareNanos > 0;
    }

    boolean mayBoost() {
        account();
        return boostNanos > 0;
    }

    private void account() {
        if (upToDate) {
            return;
        }
        upToDate = true;
        long now = clock.getAsLong();
        long elapsed = now - accountedUntil;
        accountedUntil = now;
        shareNanos += turn == Turn.SHARE ? -elapsed : elapsed / OTHERS;
        boostNanos += turn == Turn.BOOST ? -elapsed : elapsed / OTHERS;
        boostNanos = Math.clamp(boostNanos, -MOST_BOOST_DEBT_NANOS, MOST_BOOST_NANOS);
        if (turn == Turn.UNCONTESTED) {
            shareNanos = Math.min(shareNanos, 0); // Time in which nobody was passed over only pays off a debt.
        }
    }
}
