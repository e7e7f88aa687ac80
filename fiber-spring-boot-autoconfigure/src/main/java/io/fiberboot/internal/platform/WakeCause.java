package io.fiberboot.internal.platform;

import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.StampedLock;
import org.jspecify.annotations.Nullable;

/** Why a virtual thread has become ready, as far as the JDK lets it be seen. The constants are bytes to keep fibers small. */
public final class WakeCause {
    public static final byte OTHER = 0;
    public static final byte LOCK = 1;
    public static final byte YIELD = 2;

    private WakeCause() {}

    /**
     * Judges by what the thread is parked on. The JDK records nothing for a monitor, but wakes its waiters from one
     * thread of its own.
     *
     * @param waker null if the thread has submitted itself again
     */
    public static byte of(Thread woken, @Nullable Thread waker) {
        Object blocker = LockSupport.getBlocker(woken);
        if (blocker == null) {
            return waker == null ? YIELD : waker.getName().equals("VirtualThread-unblocker") ? LOCK : OTHER;
        }
        return blocker instanceof AbstractOwnableSynchronizer
                        || blocker instanceof StampedLock
                        || blocker instanceof Condition
                ? LOCK
                : OTHER;
    }
}
