package io.fiberboot.internal.platform;

import io.fiberboot.internal.concurrent.Supervisor;

/**
 * Watches one thread for a turn that does not end. File I/O, DNS, native calls and class initialisers block the thread
 * and not just the virtual thread on it. Time is counted in the supervisor's ticks, so a pause of the whole JVM counts
 * as one.
 */
public final class Watchdog {
    /** What a tick has found. */
    public enum Verdict {
        /** Nothing to act on. */
        FINE,
        /** A turn that was seen waiting in the kernel has ended by itself. The next ones are likely to wait too. */
        WAS_BLOCKED,
        /** The turn has used next to no CPU for a tenth of a second. */
        BLOCKED,
        /** The turn has now computed for a second. This is said once. */
        COMPUTING
    }

    /** A tenth of a second. A shorter window gives many false alarms on a crowded machine. */
    private static final int WINDOW_TICKS = 5;

    /** A thread that uses less than a twentieth of the window is waiting, not computing. */
    private static final long LEAST_CPU_NANOS = WINDOW_TICKS * Supervisor.TICK_NANOS / 20;

    private static final int LEAST_TICKS_NOT_RUNNABLE = 3;
    private static final int COMPUTING_TICKS = 50;

    /** With more turns than this in a tick, they are too short for any wait in them to matter. */
    private static final int FEW_TURNS = 50;

    private final OsThread thread;
    private final long[] cpuNanos = new long[WINDOW_TICKS];
    private volatile long turn;
    private volatile long firstSeen;
    private int ticks;
    private boolean seenAsleep;
    private boolean saidComputing;
    private int ticksNotRunnable;

    public Watchdog(OsThread thread) {
        this.thread = thread;
    }

    /** Returns how long a turn is known to have lasted. */
    public long watchedNanos(long ofTurn) {
        return turn == ofTurn ? System.nanoTime() - firstSeen : 0;
    }

    /**
     * Takes one look.
     *
     * @param present the thread's count of turns begun and ended, which is odd during one
     */
    public Verdict tick(long present) {
        if (present != turn) {
            Verdict verdict = seenAsleep ? Verdict.WAS_BLOCKED : Verdict.FINE;
            seenAsleep = present % 2 == 1 && present - turn < 2 * FEW_TURNS && thread.isAsleep();
            firstSeen = System.nanoTime();
            turn = present;
            ticks = 0;
            saidComputing = false;
            return verdict;
        }
        return present % 2 == 1 ? examineLongTurn() : Verdict.FINE;
    }

    private Verdict examineLongTurn() {
        long cpu = thread.cpuNanos();
        long usedInWindow = cpu - cpuNanos[ticks % WINDOW_TICKS];
        cpuNanos[ticks % WINDOW_TICKS] = cpu;
        // A thread that is starved of a core sleeps too for a moment, at each of the JVM's safepoints.
        ticksNotRunnable = ticks == 0 || thread.isRunnable() ? 0 : ticksNotRunnable + 1;
        if (++ticks <= WINDOW_TICKS) {
            seenAsleep = seenAsleep || thread.isAsleep();
        } else if (usedInWindow < LEAST_CPU_NANOS && ticksNotRunnable >= LEAST_TICKS_NOT_RUNNABLE) {
            return Verdict.BLOCKED;
        } else if (ticks >= COMPUTING_TICKS && !saidComputing) {
            saidComputing = true;
            return Verdict.COMPUTING;
        }
        return Verdict.FINE;
    }
}
