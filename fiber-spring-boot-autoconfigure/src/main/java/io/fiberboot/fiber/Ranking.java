package io.fiberboot.fiber;

import org.jspecify.annotations.Nullable;

/**
 * Implemented by an {@link Algorithm} whose order is to hold outside its queue too. Then a ready fiber overtakes a long
 * turn of a lower rank on a spare thread, a carrier that blocks again and again is handed to a spare at once, and a
 * fiber {@linkplain FiberProperties#getEffectivePriority is lent the priority} of those that join it.
 *
 * <p>The algorithm is still called by one thread at a time, but two of its fibers may then run at once.
 */
public interface Ranking {
    /** Lower than the rank of any fiber. */
    long NONE = Long.MIN_VALUE;

    /**
     * Returns how urgent a fiber is now, which is more than {@link #NONE}. Any thread calls this, so it reads nothing but
     * the fiber's properties, and does not block.
     */
    long rank(FiberContext fiber);

    /**
     * Returns the rank of a fiber whose turn has computed for about so long, which may only fall with time. If it does, equals overtake a
     * long turn, up to four of them on one carrier. It is called as {@link #rank(FiberContext)} is.
     */
    default long rank(FiberContext fiber, long turnNanos) {
        return rank(fiber);
    }

    /** Returns the highest rank among the fibers that the algorithm holds, or {@link #NONE}. */
    long highestReadyRank();

    /**
     * Tells whether the next pick would start one of several new fibers, only because none that is under way is ready. The
     * carrier may then wait some microseconds for one.
     */
    default boolean isBacklogNext() {
        return false;
    }

    /** See {@link Algorithm#pickNext}. */
    @Nullable
    FiberContext pickNext();

    /**
     * Gives up the fiber that should run now, if there is one above the rank. Override this if {@link #pickNext} may
     * return another than the highest, or if siblings take fibers from the same queue.
     */
    default @Nullable FiberContext pickAbove(long rank) {
        return highestReadyRank() > rank ? pickNext() : null;
    }
}
