package io.fiberboot.internal.concurrent;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A wake-up that is kept until one thread waits for it. The thread's own park permit will not do: a pinned fiber
 * uses that up.
 */
public final class Parker {
    private final AtomicBoolean signalled = new AtomicBoolean();
    private volatile @Nullable Thread waiter;

    /** Returns on a signal, at the deadline or on an interrupt, which stays set. */
    public void parkUntil(long deadline) {
        Thread thread = Thread.currentThread();
        waiter = thread;
        while (!signalled.getAndSet(false) && !thread.isInterrupted() && !Deadlines.hasPassed(deadline)) {
            Deadlines.park(this, deadline);
        }
        waiter = null;
    }

    public void unpark() {
        signalled.set(true);
        LockSupport.unpark(waiter);
    }

    /** Yields if it can, for callers in the middle of something. A switch needs stack and heap for every frame. */
    @SuppressWarnings("ThreadPriorityCheck") // On a virtual thread this is the switch itself.
    public static void tryYield() {
        try {
            Thread.yield();
        } catch (StackOverflowError | OutOfMemoryError noRoomToSwitch) {
            // The caller goes on, as it does when it is pinned.
        }
    }
}
