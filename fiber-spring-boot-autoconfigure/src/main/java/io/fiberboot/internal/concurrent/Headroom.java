package io.fiberboot.internal.concurrent;

import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * How far beyond a full queue's limit a priority may go, so that lower priorities cannot get it refused: by half the
 * number of members below it. Each higher level thus finds some room, nothing is dropped for it, and the queue never
 * holds more than twice its limit and one.
 *
 * <p>The members are counted only while the queue is full, and again only after a 64th of it may have changed. So
 * a queue with room pays nothing, and a refusal takes constant time on average.
 */
public final class Headroom {
    @SuppressWarnings("ArrayRecordComponent") // It is never compared or changed.
    private record Census(int[] priorities, long changes) {}

    private final Supplier<IntStream> priorities;
    private volatile Census census = new Census(new int[0], 0);

    /** Takes what lists the priorities of the queue's members. */
    public Headroom(Supplier<IntStream> priorities) {
        this.priorities = priorities;
    }

    /**
     * Returns how many places the priority has beyond the limit.
     *
     * @param changes a count that grows whenever a member is added or its priority changes
     */
    public int placesFor(int priority, int limit, long changes) {
        Census present = census;
        int tolerance = limit / 64;
        if (changes - present.changes > tolerance || present.priorities.length < limit - tolerance) {
            present = new Census(priorities.get().sorted().toArray(), changes);
            census = present;
        }
        int below = countBelow(present.priorities, priority);
        return below == 0 ? 0 : below / 2 + 1;
    }

    private static int countBelow(int[] sorted, int priority) {
        int low = 0;
        int high = sorted.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (sorted[middle] < priority) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
