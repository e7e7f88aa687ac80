package io.fiberboot.fiber;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A wake-up that is kept until one thread waits for it. The thread's own park permit will not do: a pinned fiber
 * uses that up.
 */
final class Parker {
    private final AtomicBoolean signalled = new AtomicBoolean();
    private volatile @Nullable Thread waiter;

    /** Returns on a signal, at the deadline or on an interrupt, which stays set. */
    void parkUntil(long deadline) {
        Thread thread = Thread.currentThread();
        waiter = thread;
        while (!signalled.getAndSet(false) && !thread.isInterrupted() && !Deadlines.hasPassed(deadline)) {
            Deadlines.park(this, deadline);
        }
        waiter = null;
    }

    void unpark() {
        signalled.set(true);
        LockSupport.unpark(waiter);
    }
}
