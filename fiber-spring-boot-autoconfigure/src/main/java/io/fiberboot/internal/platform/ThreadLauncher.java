package io.fiberboot.internal.platform;

import io.fiberboot.internal.concurrent.BasicSpinLock;
import io.fiberboot.internal.concurrent.Log;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Starts the runtime's threads. On Linux a thread inherits the nice value of its creator and may not lower it again,
 * so while any carrier has a priority of its own, one thread at the normal priority does all the starting.
 */
public final class ThreadLauncher {
    private static final BasicSpinLock LOCK = new BasicSpinLock();
    private static final Queue<Runnable> REQUESTS = new ConcurrentLinkedQueue<>();
    private static final AtomicInteger USERS = new AtomicInteger();

    private static volatile @Nullable Thread launcher;

    private ThreadLauncher() {}

    /** Keeps the launcher running until a {@link #release}. If the caller is a carrier, it is running already. */
    public static void acquire() {
        LOCK.lock();
        try {
            USERS.incrementAndGet();
            if (launcher == null) {
                Thread thread = Thread.ofPlatform()
                        .name("fiber-thread-launcher")
                        .daemon()
                        .inheritInheritableThreadLocals(false)
                        .start(ThreadLauncher::serve);
                launcher = thread;
            }
        } finally {
            LOCK.unlock();
        }
    }

    public static void release() {
        USERS.decrementAndGet();
        LockSupport.unpark(launcher);
    }

    /** Runs an action that may start a thread, now or soon, without blocking. */
    public static void launch(Runnable start) {
        if (launcher == null) {
            start.run();
            return;
        }
        REQUESTS.add(start);
        Thread present = launcher;
        if (present == null) {
            runRequests();
        } else {
            LockSupport.unpark(present);
        }
    }

    public static void startAndWait(Thread thread) {
        CompletableFuture.runAsync(thread::start, ThreadLauncher::launch).join();
    }

    private static void serve() {
        do {
            LockSupport.park();
            runRequests();
        } while (!resign());
        runRequests();
    }

    private static boolean resign() {
        LOCK.lock();
        try {
            if (USERS.get() == 0) {
                launcher = null;
            }
            return launcher == null;
        } finally {
            LOCK.unlock();
        }
    }

    private static void runRequests() {
        for (Runnable start = REQUESTS.poll(); start != null; start = REQUESTS.poll()) {
            try {
                start.run();
            } catch (RuntimeException | Error failure) {
                Log.error("A thread of the fiber runtime could not start", failure);
            }
        }
    }
}
