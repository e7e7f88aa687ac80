package io.fiberboot.fiber;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts a manager's work. The counts and the manager's phase share one word, so that the last fiber's end and a
 * spawn cannot both win.
 */
final class Ledger {
    private static final long UNFINISHED = 1L;
    private static final long ADMITTED = 1L << 31;
    private static final long COUNT_MASK = ADMITTED - 1;
    private static final long CLOSING = 1L << 62;
    private static final long TERMINATED = 1L << 63;

    /** What became of an attempt to count a new fiber. */
    enum Entry {
        COUNTED,
        FULL,
        CLOSED
    }

    private final AtomicLong word = new AtomicLong();
    private final int capacity;

    Ledger(int capacity) {
        this.capacity = capacity;
    }

    /** Counts a new fiber as unfinished and, if asked, as admitted. A closing manager takes only its own fibers'. */
    Entry enter(boolean admit, boolean fromOwnFiber) {
        while (true) {
            long present = word.get();
            if ((present & (fromOwnFiber ? TERMINATED : TERMINATED | CLOSING)) != 0) {
                return Entry.CLOSED;
            }
            if (admit && admitted(present) >= capacity) {
                return Entry.FULL;
            }
            if (word.compareAndSet(present, present + (admit ? UNFINISHED + ADMITTED : UNFINISHED))) {
                return Entry.COUNTED;
            }
        }
    }

    /** Counts an unfinished fiber as admitted, if there is room. */
    boolean tryAdmit() {
        return admitted(word.getAndUpdate(present -> admitted(present) < capacity ? present + ADMITTED : present))
                < capacity;
    }

    /** Counts a fiber as admitted that has been accepted, and so can no longer be refused. */
    void admit() {
        word.addAndGet(ADMITTED);
    }

    void release() {
        word.addAndGet(-ADMITTED);
    }

    /** Counts a fiber as finished, and returns true if it was the last. */
    boolean finish() {
        return (word.addAndGet(-UNFINISHED) & COUNT_MASK) == 0;
    }

    void setClosing(boolean closing) {
        word.updateAndGet(present -> closing ? present | CLOSING : present & ~CLOSING);
    }

    /** Returns true, to one caller, if the manager is closing and has no work. */
    boolean tryTerminate() {
        // The admitted count has no say: whoever was admitting a cancelled fiber may give it back after the end.
        return isDone(word.getAndUpdate(present -> isDone(present) ? present | TERMINATED : present));
    }

    /** Returns true unless the manager has terminated before. */
    boolean forceTerminate() {
        return (word.getAndUpdate(present -> present | TERMINATED) & TERMINATED) == 0;
    }

    int unfinished() {
        return (int) (word.get() & COUNT_MASK);
    }

    int admitted() {
        return admitted(word.get());
    }

    private static boolean isDone(long word) {
        return (word & (TERMINATED | CLOSING | COUNT_MASK)) == CLOSING;
    }

    private static int admitted(long word) {
        return (int) ((word >>> 31) & COUNT_MASK);
    }
}
