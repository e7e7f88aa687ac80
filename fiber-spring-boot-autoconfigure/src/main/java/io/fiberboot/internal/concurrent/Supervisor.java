package io.fiberboot.internal.concurrent;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A thread that exists while there is unfinished work. It keeps the JVM alive, rings alarms, and ticks for as long as
 * anything is busy. It calls nobody's code but its {@link Duties}.
 */
public final class Supervisor {
    /** What is supervised. Only the supervisor's thread calls these, the first three aside. */
    public interface Duties {
        /** Starts the supervisor's thread, or throws. */
        void startSupervisor(Runnable run);

        /** Runs an action that may block, on a thread of its own. */
        void runCallback(Runnable action);

        boolean hasWork();

        /** Starts the threads that are needed and missing. It is tried again after a failure. */
        void startThreads();

        /** Looks at what is running, and returns true if anything has been busy since the last tick. */
        boolean tick();

        /** Tells whether nothing is busy, nor has been since the last tick. */
        boolean isQuiet();

        /** Says that nothing has been busy for a while. */
        void fellQuiet();

        /** Says that the work is done, and the supervisor is about to leave. */
        void workEnded();
    }

    /** The time between ticks. */
    public static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** How long it stays after the last work, so that a steady trickle of calls does not start a thread for each. */
    private static final int LINGER_TICKS = 10;

    private static final Duration LOG_INTERVAL = Duration.ofSeconds(10);

    private final String subject;
    private final Duties duties;
    private final Timers alarms = new Timers();
    private final Parker parker = new Parker();
    private final AtomicBoolean onDuty = new AtomicBoolean();

    private volatile boolean dormant;
    private volatile boolean stopped;
    private volatile long coarseNanos = System.nanoTime();
    private @Nullable Throwable unreported;
    private long silentUntil = coarseNanos;

    /** Takes the words by which the log knows what is supervised. */
    public Supervisor(String subject, Duties duties) {
        this.subject = subject;
        this.duties = duties;
    }

    /** Starts the thread if there is none. The caller has already counted its work as unfinished. */
    public void workAccepted() {
        if (!onDuty.get() && onDuty.compareAndSet(false, true)) {
            try {
                duties.startSupervisor(this::run);
            } catch (RuntimeException | Error noThread) {
                onDuty.set(false);
                throw noThread;
            }
        }
    }

    /** Says that something is busy again, or that some work has finished, which may have been the last. */
    public void wakeIfDormant() {
        if (dormant) {
            wake();
        }
    }

    /** Has {@link Duties#startThreads} called without waiting for a tick. */
    public void wake() {
        parker.unpark();
    }

    public void stop() {
        stopped = true;
        wake();
    }

    /** Sets an alarm, which rings only while there is unfinished work. An action that runs out of memory is repeated. */
    public Alarm schedule(long deadline, Runnable action) {
        Runnable persistent = Memory.persistent(action);
        Alarm alarm = alarms.set(deadline, () -> duties.runCallback(persistent));
        // While it ticks, it would see a later alarm in time anyway.
        if (alarms.nextDeadline() == deadline && (dormant || deadline - System.nanoTime() < TICK_NANOS)) {
            wake();
        }
        return alarm;
    }

    /** Returns the time of the last tick. */
    public long coarseNanos() {
        return coarseNanos;
    }

    private void run() {
        // The flag is cleared before the last look, as a spawner counts its work before it reads the flag.
        do {
            while (!superviseUntilIdle()) {
                parker.parkUntil(Deadlines.after(TICK_NANOS));
            }
            duties.workEnded();
            onDuty.set(false);
        } while (!stopped && duties.hasWork() && onDuty.compareAndSet(false, true));
    }

    /** Returns false after a failure. A lack of memory for a moment must not end the timeouts for good. */
    private boolean superviseUntilIdle() {
        try {
            supervise();
            return true;
        } catch (RuntimeException | Error failure) {
            unreported = failure;
            dormant = false;
            return false;
        }
    }

    private void supervise() {
        int quietTicks = 0;
        coarseNanos = System.nanoTime();
        long nextTick = coarseNanos + TICK_NANOS;
        while (!stopped) {
            Thread.interrupted();
            if (!tryToStartThreads()) {
                quietTicks = 0;
            }
            alarms.expire();
            if (Deadlines.hasPassed(nextTick)) {
                coarseNanos = System.nanoTime();
                nextTick = coarseNanos + TICK_NANOS;
                reportFailure();
                quietTicks = duties.tick() ? 0 : quietTicks + 1;
                if (quietTicks == LINGER_TICKS) {
                    duties.fellQuiet();
                }
            }
            if (quietTicks < LINGER_TICKS) {
                parker.parkUntil(Deadlines.earlier(nextTick, alarms.nextDeadline()));
                continue;
            }
            dormant = true;
            boolean hasWork = duties.hasWork();
            if (hasWork && duties.isQuiet()) {
                parker.parkUntil(alarms.nextDeadline());
            } else {
                quietTicks = 0;
            }
            dormant = false;
            if (!hasWork) {
                return;
            }
        }
    }

    private boolean tryToStartThreads() {
        try {
            duties.startThreads();
            return true;
        } catch (RuntimeException | Error noThread) {
            unreported = noThread;
            return false;
        }
    }

    private void reportFailure() {
        Throwable failure = unreported;
        if (failure != null && Deadlines.hasPassed(silentUntil)) {
            duties.runCallback(new Runnable() {
                @Override
                public void run() {
                    Log.error(subject + " lacked a thread or memory, and keeps trying", failure);
                }
            });
            unreported = null;
            silentUntil = Deadlines.after(LOG_INTERVAL);
        }
    }
}
