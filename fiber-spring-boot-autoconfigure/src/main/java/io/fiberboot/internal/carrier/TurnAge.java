package io.fiberboot.internal.carrier;

import io.fiberboot.fiber.Ranking;
import io.fiberboot.internal.concurrent.Supervisor;
import io.fiberboot.internal.platform.OsThread;

/**
 * The age of a loop's present turn, if that loses rank as it goes on. Time without a core is left out, as far as the
 * supervisor has seen it. Otherwise each turn that overtakes would make the others look longer, and be overtaken itself.
 *
 * <p>Another thread may read the last turn's age, and then overtakes in vain or a little late.
 */
final class TurnAge {
    private final OsThread thread;

    // Written by the loop's thread.
    private boolean timed;
    private boolean ranked;
    private long began;

    // Written by the supervisor.
    private volatile long lostNanos;
    private long seenTurn;
    private long seenAt;
    private long cpuWhenSeen;
    private long computedNanos;
    private long seenRank;

    TurnAge(OsThread thread) {
        this.thread = thread;
    }

    /** Takes false for a turn that keeps its rank after all, as its carrier has too many long ones already. */
    void start(boolean isRanked) {
        began = System.nanoTime();
        if (lostNanos != 0) {
            lostNanos = 0;
        }
        ranked = isRanked;
        timed = true;
    }

    void stop() {
        timed = false;
    }

    boolean isTimed() {
        return timed;
    }

    long began() {
        return began;
    }

    /** Returns the age by which the turn is ranked. */
    long ranked() {
        return timed && ranked ? Math.max(0, System.nanoTime() - began - lostNanos) : 0;
    }

    /** Takes one look at a turn, and returns true if that was going on at the last one too. */
    boolean update(long turn) {
        long now = System.nanoTime();
        long cpu = thread.cpuNanos();
        if (turn != seenTurn) {
            seenTurn = turn;
            seenAt = now;
            cpuWhenSeen = cpu;
            seenRank = Ranking.NONE;
            return false;
        }
        computedNanos = cpu - cpuWhenSeen;
        lostNanos = now - seenAt - computedNanos;
        return true;
    }

    /** Tells whether this is a long turn on top of too many others. */
    boolean crowdsItsCarrier() {
        return !ranked && computedNanos >= Supervisor.TICK_NANOS / 2;
    }

    boolean isNewRank(long rank) {
        boolean isNew = rank != seenRank;
        seenRank = rank;
        return isNew;
    }
}
