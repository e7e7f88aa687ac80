package io.fiberboot.fiber;

import java.util.concurrent.locks.LockSupport;

/**
 * Has a carrier step off its core for a moment when it starts one job after another. It does that only because no
 * started fiber is ready, and that is often because the JDK's timer or poller thread is waiting for this very core.
 * Every such delay would otherwise add to the jobs under way, and a fiber that holds a lock queues behind all of them.
 */
final class StartPacer {
    private static final long PAUSE_EVERY_NANOS = Long.getLong("pace", 300_000);

    /** More starts than this between two pauses are too quick for a pause to be worth its cost. */
    private static final int MOST_STARTS = 16;

    private int startsInARow;
    private long since;

    /** Takes whether the turn was the first of a fiber that is now waiting for something. */
    void afterTurn(boolean addedAJob) {
        if (!addedAJob) {
            startsInARow = 0;
        } else if (startsInARow++ % MOST_STARTS == 0) {
            since = System.nanoTime();
        } else if (System.nanoTime() - since >= PAUSE_EVERY_NANOS) {
            LockSupport.parkNanos(this, 1); // The kernel makes some tens of microseconds of this.
            startsInARow = 1;
            since = System.nanoTime();
        }
    }
}
