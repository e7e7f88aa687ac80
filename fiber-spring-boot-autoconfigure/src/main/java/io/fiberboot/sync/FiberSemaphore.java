package io.fiberboot.sync;

import io.fiberboot.fiber.Algorithm;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.SpinLock;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.platform.StackSpace;
import java.util.concurrent.TimeUnit;

/**
 * Permits that go to the waiter with the highest priority, first come first among equals. Ordinary threads may use
 * it too. A permit has no owner, so nobody inherits a priority. Instead a waiter that is granted one
 * goes first for a turn, so that the permit does not lie unused in a long queue.
 */
public final class FiberSemaphore {
    private final SpinLock guard = new SpinLock();
    private final Waiters waiters = new Waiters(guard, _ -> {});
    private int permits;

    /** Creates a semaphore with zero or more permits. */
    public FiberSemaphore(int permits) {
        if (permits < 0) {
            throw new IllegalArgumentException("permits must be 0 or more, but is " + permits);
        }
        this.permits = permits;
    }

    /** Takes a permit, waiting for one if need be. */
    public void acquire() throws InterruptedException {
        acquireInterruptibly(Algorithm.NO_DEADLINE);
    }

    /** Takes a permit, waiting for one through interrupts, which stay set. */
    public void acquireUninterruptibly() {
        StackSpace.require();
        acquire(Algorithm.NO_DEADLINE, false);
    }

    /** Takes a permit if one is free. */
    public boolean tryAcquire() {
        StackSpace.require();
        guard.lock();
        try {
            return take();
        } finally {
            guard.unlock();
        }
    }

    /** Takes a permit if one comes free in time. */
    public boolean tryAcquire(long timeout, TimeUnit unit) throws InterruptedException {
        return acquireInterruptibly(Deadlines.after(unit.toNanos(timeout)));
    }

    /** Adds a permit, or hands it to the first waiter. */
    public void release() {
        FiberContext first;
        guard.lock();
        try {
            first = waiters.grant();
            if (first == null) {
                permits = Math.incrementExact(permits);
            }
        } finally {
            guard.unlock();
        }
        if (first != null) {
            first.grant();
        }
    }

    /** Counts the free permits. */
    public int availablePermits() {
        guard.lock();
        try {
            return permits;
        } finally {
            guard.unlock();
        }
    }

    /** Counts those who wait for a permit. */
    public int getQueueLength() {
        return waiters.size();
    }

    private boolean acquireInterruptibly(long deadline) throws InterruptedException {
        return Waiters.interruptibly(() -> acquire(deadline, true));
    }

    private Waiters.WaitResult acquire(long deadline, boolean interruptible) {
        FiberContext self;
        guard.lock();
        try {
            if (take()) {
                return Waiters.WaitResult.GRANTED;
            }
            self = FiberContext.active();
            waiters.add(self);
        } finally {
            guard.unlock();
        }
        return waiters.await(self, deadline, interruptible);
    }

    private boolean take() {
        if (permits == 0) {
            return false;
        }
        permits--;
        return true;
    }
}
