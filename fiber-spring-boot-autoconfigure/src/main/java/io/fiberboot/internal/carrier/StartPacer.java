package io.fiberboot.internal.carrier;

import io.fiberboot.fiber.Ranking;
import java.util.concurrent.locks.LockSupport;

/**
 * Has a busy carrier step off its core for a moment before it adds to the long jobs under way. That no started fiber is
 * ready often only means that the JDK's timer or poller thread is waiting for this very core. Every such delay would
 * otherwise start more jobs, and a fiber that holds a lock queues behind all of them.
 *
 * <p>The longer the jobs are, the longer one too many stays and the less a pause costs each, so the longer the pause.
 */
final class StartPacer {
    /** After shorter turns than this a pause would cost too large a part of the time. */
    private static final long SHORTEST_TURN_NANOS = 100_000;

    private static final int FEWEST_TURNS_OF_A_LONG_JOB = 16;
    private static final long PAUSE_NANOS_PER_TURN = 2_000;
    private static final long LONGEST_PAUSE_NANOS = 400_000;

    /** Jobs end in waves, so their length is averaged over this many. */
    private static final int JOBS_AVERAGED = 32;

    /** A job that only replaces one that has ended needs no pause. This many may end before the next one starts. */
    private static final int MOST_REPLACEMENTS = 2;

    private int replacements;
    private double meanTurnsOfAJob;
    private long laterTurnsSinceAnEnd;
    private long turnsSinceLastLook;
    private long lastLook;
    private boolean busySinceLastLook;

    void afterTurn(boolean wasFirst, boolean wasLast) {
        turnsSinceLastLook++;
        replacements = Math.clamp(replacements + (wasLast ? 1 : 0) - (wasFirst ? 1 : 0), 0, MOST_REPLACEMENTS);
        laterTurnsSinceAnEnd += wasFirst ? 0 : 1;
        if (wasLast && !wasFirst) {
            meanTurnsOfAJob += (laterTurnsSinceAnEnd - meanTurnsOfAJob) / JOBS_AVERAGED;
            laterTurnsSinceAnEnd = 0;
        }
    }

    void idled() {
        busySinceLastLook = false;
    }

    /** Returns true if it has paused, and the inboxes are worth another look. */
    boolean pauseBeforePick(Ranking algorithm) {
        long turnsOfAJob = Math.max((long) meanTurnsOfAJob, laterTurnsSinceAnEnd);
        if (replacements > 0
                || turnsOfAJob < FEWEST_TURNS_OF_A_LONG_JOB
                || turnsSinceLastLook == 0
                || !algorithm.isBacklogNext()) {
            return false;
        }
        long now = System.nanoTime();
        boolean pauses = busySinceLastLook && (now - lastLook) / turnsSinceLastLook >= SHORTEST_TURN_NANOS;
        if (pauses) {
            LockSupport.parkNanos(this, Math.min(turnsOfAJob * PAUSE_NANOS_PER_TURN, LONGEST_PAUSE_NANOS));
            now = System.nanoTime();
        }
        lastLook = now;
        turnsSinceLastLook = 0;
        busySinceLastLook = true;
        return pauses;
    }
}
