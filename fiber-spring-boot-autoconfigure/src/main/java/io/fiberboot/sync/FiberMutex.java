package io.fiberboot.sync;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.Algorithm;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.fiber.SpinLock;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.platform.StackSpace;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A reentrant lock that goes to its waiter with the highest priority, first come first among equals. While a fiber
 * waits, the owner inherits its priority, through chains of mutexes too. Ordinary threads may use it, and wait at the
 * priority of their {@link FiberContext}: 0 unless they change it.
 *
 * <p>The order is strict: a waiter does not get the mutex while higher priorities keep asking for it.
 */
public final class FiberMutex implements Lock {
    private final SpinLock guard = new SpinLock();
    private final Waiters waiters = new Waiters(guard, this::updateOwnersPriority);
    private final IntSupplier waitersPriority = waiters::highestPriority;
    private volatile @Nullable FiberContext owner;

    /** Whether the owner inherits from the waiters. Guarded by the guard. */
    private boolean donating;

    /** Touched by the owner alone. */
    private int holds;

    /** Creates a free mutex. */
    public FiberMutex() {}

    @Override
    public void lock() {
        StackSpace.require();
        acquire(Algorithm.NO_DEADLINE, false);
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        acquireInterruptibly(Algorithm.NO_DEADLINE);
    }

    @Override
    public boolean tryLock() {
        StackSpace.require();
        FiberContext self = FiberContext.active();
        guard.lock();
        try {
            return take(self);
        } finally {
            guard.unlock();
        }
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        return acquireInterruptibly(Deadlines.after(unit.toNanos(time)));
    }

    @Override
    public void unlock() {
        requireHeld();
        if (--holds == 0) {
            handOver();
        }
    }

    /** Returns a condition whose {@code signal} wakes the waiter with the highest priority. */
    @Override
    public Condition newCondition() {
        return new FiberCondition(this);
    }

    /** Tells whether the calling fiber or thread holds the mutex. */
    public boolean isHeldByCurrentThread() {
        return owner == FiberContext.active();
    }

    /** Counts those who wait for the mutex. */
    public int getQueueLength() {
        return waiters.size();
    }

    void requireHeld() {
        if (!isHeldByCurrentThread()) {
            throw new IllegalMonitorStateException(FiberContext.active() + " does not hold this FiberMutex");
        }
    }

    /** Frees the mutex however often it is held, and returns how often that was. */
    int releaseFully() {
        int held = holds;
        handOver();
        return held;
    }

    void reacquire(int held) {
        acquire(Algorithm.NO_DEADLINE, false);
        holds = held;
    }

    private boolean acquireInterruptibly(long deadline) throws InterruptedException {
        return Waiters.interruptibly(() -> acquire(deadline, true));
    }

    private Waiters.WaitResult acquire(long deadline, boolean interruptible) {
        FiberContext self = FiberContext.active();
        int lentBefore;
        guard.lock();
        try {
            if (take(self)) {
                return Waiters.WaitResult.GRANTED;
            }
            lentBefore = waiters.highestPriority();
            waiters.add(self);
            donate(requireNonNull(owner).properties());
        } finally {
            guard.unlock();
        }
        updateOwnersPriority(lentBefore);
        return waiters.await(self, deadline, interruptible);
    }

    private boolean take(FiberContext self) {
        if (owner == null) {
            owner = self;
            holds = 1;
            return true;
        }
        if (owner == self) {
            holds = Math.incrementExact(holds);
            return true;
        }
        return false;
    }

    private void handOver() {
        FiberContext next;
        guard.lock();
        try {
            if (donating) {
                donating = false;
                requireNonNull(owner).properties().stopInheritingFrom(waitersPriority);
            }
            next = waiters.grant();
            holds = 1;
            owner = next;
            if (next != null && waiters.size() > 0) {
                donate(next.properties());
            }
        } finally {
            guard.unlock();
        }
        if (next != null) {
            next.setReady();
        }
    }

    private void donate(FiberProperties holder) {
        if (!donating) {
            donating = true;
            holder.inheritFrom(waitersPriority);
        }
    }

    /** A notice sends a ready owner behind its equals, so one for every waiter that comes or goes would starve it. */
    private void updateOwnersPriority(int lentBefore) {
        FiberContext holder = owner;
        int lent = waiters.highestPriority();
        if (holder != null
                && lent != lentBefore
                && Math.max(lent, lentBefore) > holder.properties().getPriority()) {
            holder.properties().notifyInheritanceChanged();
        }
    }
}
