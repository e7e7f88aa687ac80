package io.fiberboot.fiber;

import java.lang.management.ManagementFactory;
import java.time.Duration;

/**
 * Watches one carrier for a slice that does not end. File I/O, DNS, native calls and class initialisers block the
 * thread and not just the fiber; then the carrier goes to a spare thread. Time is counted in ticks, so a pause of the
 * whole JVM counts as one.
 */
final class Watchdog {
    /** A tenth of a second. A shorter window gives many false alarms on a crowded machine. */
    private static final int WINDOW_TICKS = 5;

    /** A thread that uses less than a twentieth of the window is waiting, not computing. */
    private static final long LEAST_CPU_NANOS = WINDOW_TICKS * Supervisor.TICK_NANOS / 20;

    private static final int COMPUTING_TICKS = 50;

    private final Carrier carrier;
    private final Crew crew;
    private final StallReporter reporter;
    private final long[] cpuNanos = new long[WINDOW_TICKS];
    private volatile long slice;
    private volatile long firstSeen;
    private int ticks;
    private boolean reportedComputing;
    private boolean reportedBlocked;

    Watchdog(Carrier carrier, StallReporter reporter) {
        this.carrier = carrier;
        this.crew = carrier.crew;
        this.reporter = reporter;
    }

    /** Tells whether the carrier is idle, and has run nothing since the last tick. */
    boolean isQuiet() {
        return crew.isDisbanded() || (carrier.busyTime.isResting() && carrier.slice() == slice);
    }

    long watchedNanos(long ofSlice) {
        return slice == ofSlice ? System.nanoTime() - firstSeen : 0;
    }

    void tick() {
        long present = carrier.slice();
        if (present != slice) {
            firstSeen = System.nanoTime();
            slice = present;
            ticks = 0;
            reportedComputing = false;
            reportedBlocked = false;
            return;
        }
        Runner runner = carrier.runner;
        if (present % 2 == 1 && runner != null && !crew.isDisbanded()) {
            // A fiber that cannot be switched out sleeps on its carrier, which then cannot wake it.
            carrier.timers.expire();
            crew.sharedTimers.expire();
            examine(runner);
        }
    }

    private void examine(Runner runner) {
        long cpu = ManagementFactory.getThreadMXBean().getThreadCpuTime(runner.thread.threadId());
        long usedInWindow = cpu - cpuNanos[ticks % WINDOW_TICKS];
        cpuNanos[ticks % WINDOW_TICKS] = cpu;
        Worker fiber = runner.worker;
        if (++ticks <= WINDOW_TICKS || fiber == null || carrier.slice() != slice) {
            return;
        }
        if (usedInWindow < LEAST_CPU_NANOS && !runner.osThread.isRunnable()) {
            relieve(fiber);
        } else if (ticks >= COMPUTING_TICKS && !reportedComputing) {
            reportedComputing = true;
            reporter.report(stall(Stall.Kind.COMPUTING, fiber));
        }
    }

    private void relieve(Worker fiber) {
        if (crew.displacedThreads.get() >= crew.settings.spareThreads()) {
            if (!reportedBlocked) {
                reportedBlocked = true;
                reporter.report(stall(Stall.Kind.NO_SPARE_THREAD, fiber));
            }
            return;
        }
        // The stack is taken first: the spare thread may at once run the fiber that unblocks this one.
        Stall stall = stall(Stall.Kind.HANDED_OFF, fiber);
        crew.displacedThreads.incrementAndGet();
        if (!carrier.endSlice(slice)) {
            crew.displacedThreads.decrementAndGet();
            return;
        }
        try {
            crew.startThread(carrier);
            reporter.report(stall);
        } catch (RuntimeException | Error noThread) {
            crew.failToStart(noThread);
        }
    }

    private Stall stall(Stall.Kind kind, Worker fiber) {
        Duration held = Duration.ofNanos(System.nanoTime() - firstSeen);
        return new Stall(kind, carrier.name, fiber.task, held, fiber.task.stackTrace());
    }
}
