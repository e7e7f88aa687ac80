package io.fiberboot.internal.concurrent;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/**
 * Guards a few instructions that virtual and platform threads both run. A JDK lock wakes one successor, and while its
 * scheduler passes that thread over, everyone behind it waits for a free lock. This lock has no successor. It is not
 * reentrant, and its holder must not block.
 */
public class BasicSpinLock implements Lock {
    private static final VarHandle HELD = Handles.find(MethodHandles.lookup(), "held", boolean.class);
    private static final int SPINS_BEFORE_YIELD = 128;

    private volatile boolean held;

    @Override
    public final void lock() {
        if (!tryLock()) {
            contend();
        }
    }

    @Override
    public final void lockInterruptibly() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        lock();
    }

    @Override
    public final boolean tryLock() {
        return HELD.compareAndSet(this, false, true);
    }

    @Override
    public final boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        long deadline = Deadlines.after(unit.toNanos(time));
        while (!Thread.interrupted()) {
            if (tryLock()) {
                return true;
            } else if (Deadlines.hasPassed(deadline)) {
                return false;
            }
            Parker.tryYield();
        }
        throw new InterruptedException();
    }

    /** Not supported, as the holder must not block. */
    @Override
    public final Condition newCondition() {
        throw new UnsupportedOperationException("A spin lock has no conditions");
    }

    @Override
    public final void unlock() {
        HELD.setRelease(this, false);
    }

    private void contend() {
        for (int spins = 1; held || !tryLock(); spins++) {
            if (spins % SPINS_BEFORE_YIELD == 0) {
                Parker.tryYield(); // The operating system may have taken the holder off its core.
            } else {
                Thread.onSpinWait();
            }
        }
    }
}
