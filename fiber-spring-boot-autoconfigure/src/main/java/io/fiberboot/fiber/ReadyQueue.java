package io.fiberboot.fiber;

import org.jspecify.annotations.Nullable;

/**
 * A list of fibers for algorithms, linked through the fibers themselves: every operation takes constant time and
 * allocates nothing. Add with {@link FiberContext#readyLink} and remove with {@link FiberContext#readyUnlink}. It is
 * not thread-safe. Extend it to keep data beside a list, and find that again by {@link FiberContext#readyQueue}.
 */
public class ReadyQueue {
    private @Nullable FiberContext head;
    private @Nullable FiberContext tail;
    private int size;

    /** Returns the fiber that was linked first, or null. */
    public final @Nullable FiberContext peek() {
        return head;
    }

    /** Unlinks and returns the fiber that was linked first, or returns null. */
    public final @Nullable FiberContext poll() {
        FiberContext first = head;
        if (first != null) {
            remove(first);
        }
        return first;
    }

    /** Tells whether no fiber is linked. */
    public final boolean isEmpty() {
        return head == null;
    }

    /** Counts the linked fibers. */
    public final int size() {
        return size;
    }

    final void append(FiberContext fiber) {
        FiberContext last = tail;
        fiber.readyQueue = this;
        if (last == null) {
            head = fiber;
        } else {
            fiber.readyPrevious = last;
            last.readyNext = fiber;
        }
        tail = fiber;
        size++;
    }

    final void remove(FiberContext fiber) {
        FiberContext previous = fiber.readyPrevious;
        FiberContext next = fiber.readyNext;
        if (previous == null) {
            head = next;
        } else {
            previous.readyNext = next;
        }
        if (next == null) {
            tail = previous;
        } else {
            next.readyPrevious = previous;
        }
        fiber.readyPrevious = null;
        fiber.readyNext = null;
        fiber.readyQueue = null;
        size--;
    }
}
