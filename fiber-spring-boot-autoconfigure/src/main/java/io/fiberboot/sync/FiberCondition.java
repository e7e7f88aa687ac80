package io.fiberboot.sync;

import io.fiberboot.fiber.Algorithm;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.SpinLock;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.platform.StackSpace;
import java.util.Date;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;

/** A condition of a {@link FiberMutex}. It has no spurious wake-ups. */
@SuppressWarnings("WaitNotInLoop") // The loop is the caller's.
final class FiberCondition implements Condition {
    private final FiberMutex mutex;
    private final SpinLock guard = new SpinLock();
    private final Waiters waiters = new Waiters(guard, _ -> {});

    FiberCondition(FiberMutex mutex) {
        this.mutex = mutex;
    }

    @Override
    public void await() throws InterruptedException {
        awaitInterruptibly(Algorithm.NO_DEADLINE);
    }

    @Override
    public void awaitUninterruptibly() {
        StackSpace.require();
        mutex.requireHeld();
        waitForSignal(Algorithm.NO_DEADLINE, false);
    }

    @Override
    public long awaitNanos(long nanosTimeout) throws InterruptedException {
        long deadline = Deadlines.after(nanosTimeout);
        boolean signalled = awaitInterruptibly(deadline);
        long left = deadline - System.nanoTime();
        // A caller that saw no time left would give up, and the signal that it took would reach nobody.
        return signalled ? Math.max(left, 1) : left;
    }

    @Override
    public boolean await(long time, TimeUnit unit) throws InterruptedException {
        return awaitInterruptibly(Deadlines.after(unit.toNanos(time)));
    }

    @Override
    @SuppressWarnings("JavaUtilDate") // The interface prescribes it.
    public boolean awaitUntil(Date deadline) throws InterruptedException {
        return await(Math.max(deadline.getTime(), 0) - System.currentTimeMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public void signal() {
        mutex.requireHeld();
        signalFirst();
    }

    @Override
    public void signalAll() {
        mutex.requireHeld();
        while (waiters.size() > 0) {
            signalFirst();
        }
    }

    private void signalFirst() {
        FiberContext first;
        guard.lock();
        try {
            first = waiters.grant();
        } finally {
            guard.unlock();
        }
        if (first != null) {
            first.setReady();
        }
    }

    private boolean awaitInterruptibly(long deadline) throws InterruptedException {
        mutex.requireHeld();
        return Waiters.interruptibly(() -> waitForSignal(deadline, true));
    }

    private Waiters.WaitResult waitForSignal(long deadline, boolean interruptible) {
        FiberContext self = FiberContext.active();
        guard.lock();
        try {
            waiters.add(self);
        } finally {
            guard.unlock();
        }
        int holds = mutex.releaseFully();
        try {
            return waiters.await(self, deadline, interruptible);
        } finally {
            mutex.reacquire(holds);
        }
    }
}
