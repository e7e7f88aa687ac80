package io.fiberboot.fiber;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs what no carrier may or can: virtual threads that were created inside a fiber, fibers whose manager has
 * stopped, and callbacks. It outlives every manager, and holds no thread while it is idle.
 */
final class FallbackPool {
    private static final int THREADS = Math.max(4, Runtime.getRuntime().availableProcessors());
    private static final ForkJoinPool POOL = new ForkJoinPool(
            THREADS, PoolThread::new, null, true, 0, THREADS, 1, _ -> true, 250, TimeUnit.MILLISECONDS);

    // The pool's threads prefer what they submitted themselves, so a few yield loops would shut out all the rest.
    private static final Queue<Runnable> WAITING = new ConcurrentLinkedQueue<>();

    // Not the pool itself: the JDK would start a timer thread in it that never ends.
    private static final Executor SCHEDULER = FallbackPool::resume;

    private FallbackPool() {}

    /** Runs a virtual thread's continuation. */
    static void resume(Runnable continuation) {
        WAITING.add(continuation);
        // The pool starts its threads from whichever submits to it.
        ThreadLauncher.launch(() -> POOL.execute(() -> WAITING.remove().run()));
    }

    /** Runs an action on a virtual thread of its own, so that it may block. */
    static void run(@Nullable ClassLoader classLoader, Runnable action) {
        VirtualThreads.create(SCHEDULER, "fiber-callback", classLoader, action).start();
    }

    private static final class PoolThread extends ForkJoinWorkerThread {
        PoolThread(ForkJoinPool pool) {
            super(null, pool, false);
            setName("fiber-fallback-" + threadId());
            setContextClassLoader(ClassLoader.getSystemClassLoader());
        }
    }
}
