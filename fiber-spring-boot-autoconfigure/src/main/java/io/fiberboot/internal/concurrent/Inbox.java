package io.fiberboot.internal.concurrent;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Brings messages from any thread to a carrier, without locks or allocation. A fiber is here at most once and has a
 * bounded number of notices, so the manager's capacity limits the inbox too.
 */
public final class Inbox {
    private static final VarHandle NEWEST = Handles.find(MethodHandles.lookup(), "newest", Message.class);

    private volatile @Nullable Message newest;

    public void push(Message message) {
        Message previous;
        do {
            previous = newest;
            message.nextMessage = previous;
        } while (!NEWEST.compareAndSet(this, previous, message));
    }

    public boolean isEmpty() {
        return newest == null;
    }

    /** Takes every message, and returns the oldest with the others chained to it in order. */
    @Nullable
    public Message takeAll() {
        if (newest == null) {
            return null;
        }
        Message oldest = null;
        Message message = (Message) NEWEST.getAndSet(this, (Message) null);
        while (message != null) {
            Message older = message.nextMessage;
            message.nextMessage = oldest;
            oldest = message;
            message = older;
        }
        return oldest;
    }

    /** Unchains a message that {@link #takeAll} has returned, and returns the one that followed it. */
    public static @Nullable Message unchain(Message message) {
        Message next = message.nextMessage;
        message.nextMessage = null;
        return next;
    }
}
