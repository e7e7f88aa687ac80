package io.fiberboot.internal.platform;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TransferQueue;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.StampedLock;
import org.jspecify.annotations.Nullable;

/** Why a fiber has become ready, as far as the JDK lets it be seen. The constants are bytes to keep fibers small. */
public final class WakeCause {
    public static final byte OTHER = 0;
    public static final byte LOCK = 1;
    public static final byte TRANSFER = 2;

    private WakeCause() {}

    /** Judges by what the thread is parked on or, where the JDK records nothing, by which of its threads wakes it. */
    public static byte of(Thread woken, @Nullable Thread waker) {
        Object blocker = LockSupport.getBlocker(woken);
        if (blocker == null) {
            return waker == null ? OTHER : ofWaker(waker.getName());
        }
        if (blocker instanceof CompletableFuture) {
            return OTHER;
        }
        if (blocker instanceof AbstractOwnableSynchronizer
                || blocker instanceof StampedLock
                || blocker instanceof Condition) {
            return LOCK;
        }
        return blocker instanceof TransferQueue ? TRANSFER : OTHER;
    }

    private static byte ofWaker(String name) {
        if (name.equals("VirtualThread-unblocker")) {
            return LOCK;
        }
        return name.startsWith("SubPoller-") || name.equals("Read-Poller") || name.equals("Write-Poller")
                ? TRANSFER
                : OTHER;
    }
}
