package io.fiberboot.internal.platform;

import io.fiberboot.internal.concurrent.Alarm;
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
    public static final byte EVENT = 3;

    private WakeCause() {}

    /**
     * Judges by what the thread is parked on. The JDK records nothing for a monitor or a sleep, but ends each from threads
     * of its own.
     *
     * @param waker null if the thread has submitted itself again
     */
    public static byte of(Thread woken, @Nullable Thread waker) {
        Object blocker = LockSupport.getBlocker(woken);
        if (blocker instanceof AbstractOwnableSynchronizer
                || blocker instanceof StampedLock
                || blocker instanceof Condition) {
            return LOCK;
        }
        if (waker == null) {
            return blocker == null ? YIELD : OTHER;
        }
        return switch (waker.getName()) {
            case "VirtualThread-unblocker" -> blocker == null ? LOCK : EVENT;
            case "VirtualThread-unparker" -> OTHER;
            default -> blocker instanceof Alarm ? OTHER : EVENT;
        };
    }
}
