package io.fiberboot.fiber;

import io.fiberboot.internal.concurrent.Alarm;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Log;
import io.fiberboot.internal.concurrent.Parker;
import io.fiberboot.internal.concurrent.Timers;
import io.fiberboot.internal.platform.FallbackPool;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The thread that a manager has while it has work. It keeps the JVM alive, which the daemon carriers do not; rings
 * the manager's alarms; and drives the {@link Watchdog}. It ticks only while a carrier is busy.
 */
final class Supervisor {
    static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** How long it stays after the last work, so that a steady trickle of calls does not start a thread for each. */
    private static final int LINGER_TICKS = 10;

    private final CarrierGroup carriers;
    private final boolean hosted;
    private final List<Watchdog> watchdogs;
    private final Timers alarms = new Timers();
    private final Parker parker = new Parker();
    private final AtomicBoolean onDuty = new AtomicBoolean();
    private volatile boolean dormant;
    private volatile boolean stopped;
    private volatile long coarseNanos = System.nanoTime();
    private @Nullable Throwable unreported;
    private long silentUntil = coarseNanos;

    Supervisor(CarrierGroup carriers, boolean hosted) {
        this.carriers = carriers;
        this.hosted = hosted;
        StallReporter reporter = new StallReporter(carriers);
        watchdogs = Arrays.stream(carriers.members)
                .map(carrier -> new Watchdog(carrier, reporter))
                .toList();
    }

    /** Starts the thread if there is none. The caller has already counted its work as unfinished. */
    void workAccepted() {
        if (!onDuty.get() && onDuty.compareAndSet(false, true)) {
            // A thread that lends itself as the carrier keeps the JVM alive by itself, for as long as it cares to.
            Thread thread = Thread.ofPlatform()
                    .name("fiber-" + carriers.settings.name() + "-supervisor")
                    .daemon(hosted)
                    .inheritInheritableThreadLocals(false)
                    .unstarted(this::run);
            try {
                carriers.threads.start(thread);
            } catch (RuntimeException | Error noThread) {
                onDuty.set(false);
                throw noThread;
            }
        }
    }

    /** Says that a carrier has work again, or that a fiber has finished, which may have been the last. */
    void wakeIfDormant() {
        if (dormant) {
            parker.unpark();
        }
    }

    void stop() {
        stopped = true;
        parker.unpark();
    }

    /** Sets an alarm, which rings only while the manager has unfinished work. */
    Alarm schedule(long deadline, Runnable action) {
        Alarm alarm = alarms.set(deadline, () -> FallbackPool.run(carriers.settings.classLoader(), action));
        // While it ticks, it would see a later alarm in time anyway.
        if (alarms.nextDeadline() == deadline && (dormant || deadline - System.nanoTime() < TICK_NANOS)) {
            parker.unpark();
        }
        return alarm;
    }

    /** Returns the time of the last tick. */
    long coarseNanos() {
        return coarseNanos;
    }

    /** Returns how long the loop's present turn is known to have lasted. */
    long watchedNanos(CarrierLoop loop) {
        return watchdogs.get(loop.carrier.index).watchedNanos(loop.turn);
    }

    private void run() {
        // The flag is cleared before the last look, as a spawner counts its work before it reads the flag.
        do {
            if (carriers.settings.onDemand()) {
                startThreads();
            }
            while (!survives(this::superviseUntilIdle)) {
                parker.parkUntil(Deadlines.after(TICK_NANOS));
            }
            if (carriers.settings.onDemand()) {
                carriers.retire();
            }
            onDuty.set(false);
        } while (!stopped && hasWork() && onDuty.compareAndSet(false, true));
    }

    /** Running out of memory for a moment must not end the timeouts and the watchdog for good. */
    private boolean survives(Runnable duty) {
        try {
            duty.run();
            return true;
        } catch (RuntimeException | Error failure) {
            unreported = failure;
            dormant = false;
            return false;
        }
    }

    private void reportFailure() {
        Throwable failure = unreported;
        if (failure != null && Deadlines.hasPassed(silentUntil)) {
            FallbackPool.run(
                    null, () -> Log.error("The supervisor of " + carriers.manager + " failed, and goes on", failure));
            unreported = null;
            silentUntil = Deadlines.after(StallReporter.LOG_INTERVAL);
        }
    }

    private void startThreads() {
        try {
            carriers.startThreads();
        } catch (RuntimeException | Error noThread) {
            carriers.failToStart(noThread);
        }
    }

    private void superviseUntilIdle() {
        int quietTicks = 0;
        coarseNanos = System.nanoTime();
        long nextTick = coarseNanos + TICK_NANOS;
        while (!stopped) {
            Thread.interrupted();
            alarms.expire();
            if (Deadlines.hasPassed(nextTick)) {
                quietTicks = tick() ? 0 : quietTicks + 1;
                nextTick = coarseNanos + TICK_NANOS;
                if (quietTicks == LINGER_TICKS) {
                    carriers.manager.submissions.trim();
                }
            }
            if (quietTicks < LINGER_TICKS) {
                parker.parkUntil(Deadlines.earlier(nextTick, alarms.nextDeadline()));
                continue;
            }
            dormant = true;
            boolean hasWork = hasWork();
            if (hasWork && watchdogs.stream().allMatch(Watchdog::isQuiet)) {
                parker.parkUntil(alarms.nextDeadline());
            } else {
                quietTicks = 0;
            }
            dormant = false;
            if (!hasWork) {
                carriers.manager.submissions.trim();
                return;
            }
        }
    }

    /** Returns true if any carrier has been busy since the last tick. */
    private boolean tick() {
        coarseNanos = System.nanoTime();
        reportFailure();
        if (carriers.wakeUpLost) {
            carriers.wakeUpLost = false;
            Arrays.stream(carriers.members).forEach(Carrier::wakeUp);
        }
        boolean busy = false;
        for (Watchdog watchdog : watchdogs) {
            busy |= !watchdog.isQuiet();
            watchdog.tick();
        }
        return busy;
    }

    private boolean hasWork() {
        return carriers.manager.submissions.unfinished() > 0;
    }
}
