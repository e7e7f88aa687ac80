package io.fiberboot.internal.concurrent;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Counts a manager's accepted work. Every count only grows. Those that spawners write lie apart from those that ending fibers
 * write, which each carrier has for itself. So they share no cache line until the manager is nearly full or closing.
 */
public final class WorkCounts {
    /** Longs in 128 bytes, the most that a processor fetches together. */
    private static final int LINE = 16;

    private static final int MOST_STRIPES = 16;

    private static final int ENTERED = LINE;
    private static final int PLACED = LINE + 1;

    /** Some earlier sum of RELEASED. While that shows room, there is room. */
    private static final int RELEASED_AT_LEAST = LINE + 2;

    // The counts of the first stripe. Those of each next one lie a line further.
    private static final int FINISHED = 2 * LINE + 2;
    private static final int RELEASED = 2 * LINE + 3;

    /** The sign bit of ENTERED, so that the last fiber's end and a spawn cannot both win. */
    private static final long TERMINATED = Long.MIN_VALUE;

    private final AtomicLongArray counts;
    private volatile int capacity;
    private final int stripes;
    private volatile boolean closing;

    public WorkCounts(int capacity, int carriers) {
        this.capacity = capacity;
        this.stripes = Math.min(carriers, MOST_STRIPES);
        this.counts = new AtomicLongArray(RELEASED + stripes * LINE);
    }

    /** Counts a new fiber as unfinished, or returns false. A closing manager takes only its own fibers' children. */
    public boolean enter(boolean fromOwnFiber) {
        if (closing && !fromOwnFiber) {
            return false;
        }
        if (increment(ENTERED) < 0) {
            increment(FINISHED);
            return false;
        }
        return true;
    }

    /** Counts an unfinished fiber as taking a place, if the capacity and the extra places have room for it. */
    public boolean tryTakePlace(int extraPlaces) {
        long limit = (long) capacity + extraPlaces;
        while (true) {
            long placed = counts.get(PLACED);
            if (placed - counts.getOpaque(RELEASED_AT_LEAST) >= limit) {
                long released = sum(RELEASED);
                if (placed - released >= limit) {
                    return false;
                }
                counts.setOpaque(RELEASED_AT_LEAST, released);
            }
            if (counts.compareAndSet(PLACED, placed, placed + 1)) {
                return true;
            }
        }
    }

    /** Gives a place to a fiber that has been accepted, and so can no longer be refused. */
    public void takePlace() {
        increment(PLACED);
    }

    /** Frees a place. Any carrier's index will do, and that of the one which ran the fiber is the fastest. */
    public void release(int carrier) {
        increment(RELEASED + carrier % MOST_STRIPES * LINE);
    }

    public void finish(int carrier) {
        increment(FINISHED + carrier % MOST_STRIPES * LINE);
    }

    public int capacity() {
        return capacity;
    }

    public void setCapacity(int capacity) {
        this.capacity = capacity;
    }

    public void setClosing(boolean closing) {
        this.closing = closing;
    }

    /** Returns true, to one caller, if the manager is closing and has no work. */
    public boolean tryTerminate() {
        if (!closing) {
            return false;
        }
        long entered = counts.get(ENTERED);
        // The flag is read again because the last fiber may have reopened the manager. If the exchange fails, a fiber
        // has entered, and its end brings another try.
        return sum(FINISHED) == entered && closing && counts.compareAndSet(ENTERED, entered, entered | TERMINATED);
    }

    /** Returns true unless the manager has terminated before. */
    public boolean forceTerminate() {
        return counts.getAndUpdate(ENTERED, entered -> entered | TERMINATED) >= 0;
    }

    public long everPlaced() {
        return counts.get(PLACED);
    }

    public long everEntered() {
        return counts.get(ENTERED) & ~TERMINATED;
    }

    /** Errs only upwards: zero means that there was a moment with no work. */
    public int unfinished() {
        long finished = sum(FINISHED);
        return (int) (everEntered() - finished);
    }

    /** Errs only downwards, so it never shows more than the capacity for fibers that ended meanwhile. */
    public int placesTaken() {
        long placed = counts.get(PLACED);
        return (int) Math.max(0, placed - sum(RELEASED));
    }

    /** All use the one method of the JDK, so that a fiber's end does not have to link another, which takes memory. */
    private long increment(int count) {
        return counts.getAndIncrement(count);
    }

    /** As the stripes only grow, the true total was this at some moment during the call. */
    private long sum(int count) {
        long sum = 0;
        for (int stripe = 0; stripe < stripes; stripe++) {
            sum += counts.get(count + stripe * LINE);
        }
        return sum;
    }
}
