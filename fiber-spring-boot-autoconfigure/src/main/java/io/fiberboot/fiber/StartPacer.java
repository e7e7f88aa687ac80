package io.fiberboot.fiber;

import java.util.concurrent.locks.LockSupport;

/**
 * Has a busy carrier step off its core for a moment before it adds to the jobs under way. That no started fiber is ready
 * often only means that the JDK's timer or poller thread is waiting for this very core. Every such delay would otherwise
 * start more jobs, and a fiber that holds a lock queues behind all of them.
 */
final class StartPacer {
    /** After shorter turns than this a pause would cost too large a part of the time. */
    private static final long SHORTEST_TURN_NANOS = 100_000;

    /** A job that only replaces one that has ended needs no pause. A few may end before the next one starts. */
    private static final int MOST_REPLACEMENTS = Integer.getInteger("pace", 4);

    private int replacements;
    private long turns;
    private long lastLook;
    private boolean busySinceLastLook;

    void afterTurn(boolean wasFirst, boolean wasLast) {
        turns++;
        if (wasFirst && replacements > 0) {
            replacements--;
        }
        if (wasLast && replacements < MOST_REPLACEMENTS) {
            replacements++;
        }
    }

    void idled() {
        busySinceLastLook = false;
    }

    /** Returns true if it has paused, and the inboxes are worth another look. */
    boolean pauseBeforePick(Ranking algorithm) {
        if (replacements > 0 || turns == 0 || !algorithm.isBacklogNext()) {
            return false;
        }
        long now = System.nanoTime();
        boolean pauses = busySinceLastLook && (now - lastLook) / turns >= SHORTEST_TURN_NANOS;
        if (pauses) {
            LockSupport.parkNanos(this, 1); // The kernel makes some tens of microseconds of this.
            now = System.nanoTime();
        }
        lastLook = now;
        turns = 0;
        busySinceLastLook = true;
        return pauses;
    }
}
