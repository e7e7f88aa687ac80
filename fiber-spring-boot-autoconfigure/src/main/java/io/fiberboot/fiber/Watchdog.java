package io.fiberboot.fiber;

import java.lang.management.ManagementFactory;
import java.time.Duration;

/**
 * Watches one carrier for a turn that does not end. File I/O, DNS, native calls and class initialisers block the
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
    private final CarrierGroup carriers;
    private final StallReporter reporter;
    private final long[] cpuNanos = new long[WINDOW_TICKS];
    private volatile long turn;
    private volatile long firstSeen;
    private int ticks;
    private boolean reportedComputing;
    private boolean reportedBlocked;

    Watchdog(Carrier carrier, StallReporter reporter) {
        this.carrier = carrier;
        this.carriers = carrier.carriers;
        this.reporter = reporter;
    }

    /** Tells whether the carrier is idle, and has run nothing since the last tick. */
    boolean isQuiet() {
        return carriers.isAbandoned() || (carrier.busyTime.isResting() && carrier.turn() == turn);
    }

    long watchedNanos(long ofTurn) {
        return turn == ofTurn ? System.nanoTime() - firstSeen : 0;
    }

    void tick() {
        long present = carrier.turn();
        if (present != turn) {
            firstSeen = System.nanoTime();
            turn = present;
            ticks = 0;
            reportedComputing = false;
            reportedBlocked = false;
            return;
        }
        CarrierLoop loop = carrier.loop;
        if (present % 2 == 1 && loop != null && !carriers.isAbandoned()) {
            // A fiber that cannot be switched out sleeps on its carrier, which then cannot wake it.
            carrier.timers.expire();
            carriers.sharedTimers.expire();
            examine(loop);
        }
    }

    private void examine(CarrierLoop loop) {
        long cpu = ManagementFactory.getThreadMXBean().getThreadCpuTime(loop.thread.threadId());
        long usedInWindow = cpu - cpuNanos[ticks % WINDOW_TICKS];
        cpuNanos[ticks % WINDOW_TICKS] = cpu;
        VirtualThreadContext fiber = loop.running;
        if (++ticks <= WINDOW_TICKS || fiber == null || carrier.turn() != turn) {
            return;
        }
        if (usedInWindow < LEAST_CPU_NANOS && !loop.osThread.isRunnable()) {
            relieve(fiber);
        } else if (ticks >= COMPUTING_TICKS && !reportedComputing) {
            reportedComputing = true;
            reporter.report(stall(Stall.Kind.COMPUTING, fiber));
        }
    }

    private void relieve(VirtualThreadContext fiber) {
        if (carriers.displacedThreads.get() >= carriers.settings.spareThreads()) {
            if (!reportedBlocked) {
                reportedBlocked = true;
                reporter.report(stall(Stall.Kind.NO_SPARE_THREAD, fiber));
            }
            return;
        }
        // The stack is taken first: the spare thread may at once run the fiber that unblocks this one.
        Stall stall = stall(Stall.Kind.HANDED_OFF, fiber);
        carriers.displacedThreads.incrementAndGet();
        if (!carrier.endTurn(turn)) {
            carriers.displacedThreads.decrementAndGet();
            return;
        }
        try {
            carriers.startThread(carrier);
            reporter.report(stall);
        } catch (RuntimeException | Error noThread) {
            carriers.failToStart(noThread);
        }
    }

    private Stall stall(Stall.Kind kind, VirtualThreadContext fiber) {
        Duration held = Duration.ofNanos(System.nanoTime() - firstSeen);
        return new Stall(kind, carrier.name, fiber.future, held, fiber.future.stackTrace());
    }
}
