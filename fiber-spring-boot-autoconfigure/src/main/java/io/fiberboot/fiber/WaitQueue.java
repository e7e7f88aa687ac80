package io.fiberboot.fiber;

import java.util.LinkedHashSet;
import org.jspecify.annotations.Nullable;

/**
 * The waiters of a synchronisation object, first come first. Add with {@link FiberContext#waitLink} and remove with
 * {@link FiberContext#waitUnlink}. It is not thread-safe: guard it with a {@link SpinLock}.
 */
public class WaitQueue {
    // Not intrusive: few fibers are ever here, and all of them would pay for the links.
    private final LinkedHashSet<FiberContext> waiters = new LinkedHashSet<>();

    /** Returns the waiter that was linked first, or null. */
    public final @Nullable FiberContext peek() {
        return waiters.isEmpty() ? null : waiters.getFirst();
    }

    /** Unlinks and returns the waiter that was linked first, or returns null. */
    public final @Nullable FiberContext poll() {
        FiberContext first = peek();
        if (first != null) {
            first.waitUnlink();
        }
        return first;
    }

    /** Tells whether nobody waits. */
    public final boolean isEmpty() {
        return waiters.isEmpty();
    }

    /** Counts the waiters. */
    public final int size() {
        return waiters.size();
    }

    /**
     * Hears that a waiter's properties have changed. The changing thread calls this with no lock held, so the waiter
     * may have just left.
     */
    protected void propertyChange(FiberContext waiter) {}

    final void append(FiberContext waiter) {
        waiters.add(waiter);
    }

    final void remove(FiberContext waiter) {
        waiters.remove(waiter);
    }
}
