package io.fiberboot.fiber;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Guards a few instructions that fibers and threads both run, such as those on a {@link WaitQueue}. A JDK lock wakes
 * one successor, and while that is a fiber that its algorithm passes over, everyone behind it waits for a free lock.
 * This lock has no successor. It is not reentrant, and its holder must not block.
 */
public final class SpinLock {
    private static final VarHandle HELD = Handles.find(MethodHandles.lookup(), "held", boolean.class);
    private static final int SPINS_BEFORE_YIELD = 128;

    private volatile boolean held;

    /** Takes the lock. */
    public void lock() {
        if (!HELD.compareAndSet(this, false, true)) {
            contend();
        }
    }

    /** Frees the lock, which the caller holds. */
    public void unlock() {
        HELD.setRelease(this, false);
    }

    private void contend() {
        for (int spins = 1; held || !HELD.compareAndSet(this, false, true); spins++) {
            if (spins % SPINS_BEFORE_YIELD == 0) {
                Worker.tryYield(); // The operating system may have taken the holder off its core.
            } else {
                Thread.onSpinWait();
            }
        }
    }
}
