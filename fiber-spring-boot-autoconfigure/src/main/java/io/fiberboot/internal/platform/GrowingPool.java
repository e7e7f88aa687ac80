package io.fiberboot.internal.platform;

import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Memory;
import io.fiberboot.internal.concurrent.Parker;
import java.time.Duration;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs continuations in order of arrival, on daemon threads of which it has none while idle. The JDK adds threads only
 * to its own pool when virtual threads block them. This one finds that out from a monitor thread.
 */
final class GrowingPool {
    private static final int USUAL_THREADS = Math.max(4, Runtime.getRuntime().availableProcessors());

    /** As many as the JDK's own pool may have. */
    private static final int MOST_THREADS = USUAL_THREADS + 256;

    private static final Duration LINGER = Duration.ofMillis(250);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(1);

    private final String prefix;

    // The JDK is not given this pool itself, in which it would start a timer thread that never ends.
    private final ForkJoinPool pool;

    // The pool's threads prefer what they submitted themselves, so a few yield loops would shut out all the rest.
    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();

    private final Set<OsThread> busy = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean monitored = new AtomicBoolean();
    private final Parker monitor = new Parker();
    private final Runnable submit = this::submit;
    private final Runnable runWaiting = this::runWaiting;
    private final Runnable runMonitor = this::monitor;
    private volatile boolean monitorSleeps;
    private volatile boolean lackedThread;

    GrowingPool(String prefix) {
        this.prefix = prefix;
        pool = new ForkJoinPool(
                USUAL_THREADS,
                PoolThread::new,
                null,
                true,
                0,
                MOST_THREADS,
                1,
                _ -> true,
                LINGER.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    /** Throws only if there is no memory to queue the continuation, on which the JDK tries again. */
    void execute(Runnable continuation) {
        waiting.add(continuation);
        serve();
    }

    /** Tries again to start a thread, if that has failed. Returns true if it had. */
    boolean retry() {
        boolean lacked = lackedThread;
        if (lacked) {
            lackedThread = false;
            serve();
        }
        return lacked;
    }

    private void serve() {
        try {
            ThreadLauncher.launch(submit); // The pool starts its threads from whichever submits to it.
        } catch (OutOfMemoryError full) {
            lackedThread = true;
        }
    }

    private void submit() {
        try {
            if (monitorSleeps) {
                monitor.unpark();
            } else if (!monitored.get() && monitored.compareAndSet(false, true)) {
                startMonitor();
            }
            pool.execute(runWaiting);
        } catch (OutOfMemoryError | RejectedExecutionException noThread) {
            lackedThread = true;
        }
    }

    private void runWaiting() {
        if (waiting.isEmpty()) {
            return;
        }
        OsThread self = ((PoolThread) Thread.currentThread()).osThread();
        busy.add(self);
        try {
            for (Runnable next = waiting.poll(); next != null; next = waiting.poll()) {
                next.run();
            }
        } finally {
            busy.remove(self);
        }
    }

    private void startMonitor() {
        try {
            Thread thread = Thread.ofPlatform()
                    .name(prefix + "monitor")
                    .daemon()
                    .inheritInheritableThreadLocals(false)
                    .unstarted(runMonitor);
            thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
            thread.start();
        } catch (OutOfMemoryError noThread) {
            monitored.set(false);
            lackedThread = true;
        }
    }

    private void monitor() {
        // The flag is cleared before the last look, as a submitter queues its continuation before it reads the flag.
        do {
            while (awaitWaiting()) {
                Runnable oldest = waiting.peek();
                LockSupport.parkNanos(POLL_INTERVAL.toNanos());
                try {
                    if (oldest != null && oldest == waiting.peek()) {
                        grow();
                    }
                } catch (OutOfMemoryError | RejectedExecutionException noThread) {
                    Memory.awaitSome();
                }
            }
            pool.setParallelism(USUAL_THREADS);
            monitored.set(false);
        } while (!waiting.isEmpty() && monitored.compareAndSet(false, true));
    }

    /** Returns false if nothing has come for a while. */
    private boolean awaitWaiting() {
        long deadline = Deadlines.after(LINGER);
        monitorSleeps = true;
        if (waiting.isEmpty()) {
            monitor.parkUntil(deadline);
        }
        monitorSleeps = false;
        return !waiting.isEmpty() || !Deadlines.hasPassed(deadline);
    }

    private void grow() {
        int blocked = 0;
        for (OsThread thread : busy) {
            blocked += thread.hasStoodStill() ? 1 : 0;
        }
        int wanted = Math.min(USUAL_THREADS + blocked, MOST_THREADS);
        pool.setParallelism(wanted);
        for (int missing = wanted - busy.size(); missing > 0; missing--) {
            pool.execute(runWaiting);
        }
    }

    private final class PoolThread extends ForkJoinWorkerThread {
        private @Nullable OsThread osThread;

        PoolThread(ForkJoinPool owner) {
            super(null, owner, false);
            setName(prefix + threadId());
            setContextClassLoader(ClassLoader.getSystemClassLoader());
        }

        OsThread osThread() {
            if (osThread == null) {
                osThread = new OsThread();
            }
            return osThread;
        }
    }
}
