package io.fiberboot.internal.concurrent;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Guards a few instructions that virtual and platform threads both run. A JDK lock wakes one successor, and while its
 * scheduler passes that thread over, everyone behind it waits for a free lock. This lock has no successor. It is not
 * reentrant, and its holder must not block.
 */
public class BasicSpinLock {
    private static final VarHandle HELD = Handles.find(MethodHandles.lookup(), "held", boolean.class);
    private static final int SPINS_BEFORE_YIELD = 128;

    private volatile boolean held;

    /** Takes the lock. */
    public final void lock() {
        if (!HELD.compareAndSet(this, false, true)) {
            contend();
        }
    }

    /** Frees the lock, which the caller holds. */
    public final void unlock() {
        HELD.setRelease(this, false);
    }

    private void contend() {
        for (int spins = 1; held || !HELD.compareAndSet(this, false, true); spins++) {
            if (spins % SPINS_BEFORE_YIELD == 0) {
                Parker.tryYield(); // The operating system may have taken the holder off its core.
            } else {
                Thread.onSpinWait();
            }
        }
    }
}
