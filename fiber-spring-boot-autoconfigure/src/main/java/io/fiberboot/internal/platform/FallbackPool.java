package io.fiberboot.internal.platform;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs virtual threads that no carrier may or can. It outlives every manager, and holds no thread while it is idle. */
public final class FallbackPool implements Executor {
    /** For virtual threads that were created inside a fiber, and for fibers that have left their carriers. */
    public static final FallbackPool UNMANAGED = new FallbackPool("fiber-fallback-");

    /** For timeouts, reports and shutdown events. Strays that compute or block their threads cannot delay these. */
    public static final FallbackPool CALLBACKS = new FallbackPool("fiber-callback-");

    // The JDK is not given this pool itself, in which it would start a timer thread that never ends.
    private final ForkJoinPool pool;

    // The pool's threads prefer what they submitted themselves, so a few yield loops would shut out all the rest.
    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();

    private FallbackPool(String prefix) {
        int threads = Math.max(4, Runtime.getRuntime().availableProcessors());
        pool = new ForkJoinPool(
                threads,
                owner -> new PoolThread(owner, prefix),
                null,
                true,
                0,
                threads,
                1,
                _ -> true,
                250,
                TimeUnit.MILLISECONDS);
    }

    /** Runs an action on a virtual thread of its own, so that it may block. */
    public static void run(@Nullable ClassLoader classLoader, Runnable action) {
        VirtualThreads.create(CALLBACKS, "fiber-callback", classLoader, action).start();
    }

    /** Runs a virtual thread's continuation. */
    @Override
    public void execute(Runnable continuation) {
        waiting.add(continuation);
        // The pool starts its threads from whichever submits to it.
        ThreadLauncher.launch(() -> pool.execute(() -> waiting.remove().run()));
    }

    private static final class PoolThread extends ForkJoinWorkerThread {
        PoolThread(ForkJoinPool pool, String prefix) {
            super(null, pool, false);
            setName(prefix + threadId());
            setContextClassLoader(ClassLoader.getSystemClassLoader());
        }
    }
}
