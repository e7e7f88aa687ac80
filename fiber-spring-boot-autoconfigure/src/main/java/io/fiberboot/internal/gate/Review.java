package io.fiberboot.internal.gate;

import io.fiberboot.internal.concurrent.Log;
import io.fiberboot.internal.platform.FallbackPool;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Looks at a gate now and then, for what changes with no event: a pool resized through JMX, say, or a holder that begins
 * to join a waiter. It has one virtual thread while anybody waits, and none otherwise.
 */
public abstract class Review {
    private final Gate<?> gate;
    private final AtomicBoolean running = new AtomicBoolean();

    protected Review(Gate<?> gate) {
        this.gate = gate;
    }

    /** Returns how long to wait before the next look. */
    protected abstract long pauseNanos();

    /** Takes one look. No two run at once. */
    protected abstract void review();

    /** Says that a ticket has begun to wait. */
    public final void start() {
        if (!running.get() && running.compareAndSet(false, true)) {
            FallbackPool.runCallback(Review.class.getClassLoader(), this::reviewWhileAnyWaits);
        }
    }

    private void reviewWhileAnyWaits() {
        // A waiter joins the line and then reads the flag; this clears the flag and then reads the line.
        do {
            try {
                do {
                    LockSupport.parkNanos(pauseNanos());
                    Log.guard("The review of those who wait for a permit", Review::review, this);
                } while (gate.waiting() > 0);
            } finally {
                running.set(false);
            }
        } while (gate.waiting() > 0 && running.compareAndSet(false, true));
    }
}
