package io.fiberboot.algorithm;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.FiberContext;
import org.jspecify.annotations.Nullable;

/**
 * The queue of {@link RoundRobin} and of groups: the highest
 * {@linkplain io.fiberboot.fiber.FiberProperties#getEffectivePriority priority} first,
 * and first come first among equals. Strict priority stalls real code, so there are two exceptions.
 *
 * <ul>
 *   <li><b>Lock boost.</b> A lock wakes one waiter, and all behind it wait until that one has run. So a fiber that
 *       {@linkplain FiberContext#wokeFromLock woke from a lock} goes first, but not twice in a row past a higher
 *       priority: bulk fibers that contend for a lock would otherwise keep the carrier to themselves.
 *   <li><b>Minimum share.</b> At least one pick in 16 goes to the fiber that has waited longest, so that a starved
 *       holder of a lock gets to free it. It counts picks, not time: under a backlog every fiber is old.
 * </ul>
 *
 * <p>Operations take time logarithmic in the number of distinct priorities, whatever the number of fibers. The queue
 * is not thread-safe.
 */
public final class PriorityReadyQueue {
    private static final int SHARE = 16;

    private final Lanes plain = new Lanes(this);
    private final Lanes boosted = new Lanes(this);
    private final PriorityReadyQueue sequenceOwner;
    private long nextTicket;
    private int size;
    private int picksPastOldest;
    private boolean boostedPastHigher;

    /** Creates an empty queue. */
    public PriorityReadyQueue() {
        sequenceOwner = this;
    }

    /** Creates a queue that can be {@linkplain #pollWith polled together} with another, under the same lock. */
    public PriorityReadyQueue(PriorityReadyQueue companion) {
        sequenceOwner = companion.sequenceOwner;
    }

    /** Adds a fiber behind its equals, under the priority that it has now. */
    public void add(FiberContext fiber) {
        link(fiber, null);
        size++;
    }

    /** Removes a fiber, and returns false if it is not here. */
    public boolean remove(FiberContext fiber) {
        Lane lane = laneOf(fiber);
        if (lane != null) {
            lane.owner.remove(fiber, lane);
            size--;
        }
        return lane != null;
    }

    /** Tells whether a fiber is here. */
    public boolean contains(FiberContext fiber) {
        return laneOf(fiber) != null;
    }

    /** Moves a fiber behind the equals of its present priority, and returns false if it is not here. */
    public boolean reposition(FiberContext fiber) {
        Lane lane = laneOf(fiber);
        if (lane != null) {
            link(fiber, lane);
        }
        return lane != null;
    }

    /** Removes and returns the fiber that should run next, or returns null. */
    public @Nullable FiberContext poll() {
        return take(plain.highest(), boosted.highest(), oldest());
    }

    /** Polls this queue and its companion as if they were one. */
    public @Nullable FiberContext pollWith(PriorityReadyQueue companion) {
        if (companion.sequenceOwner != sequenceOwner) {
            throw new IllegalArgumentException("Queues can be polled together only if one was created for the other");
        }
        if (companion.isEmpty()) {
            return poll();
        }
        return take(
                Lane.higher(plain.highest(), companion.plain.highest()),
                Lane.higher(boosted.highest(), companion.boosted.highest()),
                Lane.older(oldest(), companion.oldest()));
    }

    /** Returns the highest priority of the fibers here, or {@link Long#MIN_VALUE} if there are none. */
    public long highestPriority() {
        Lane highest = Lane.higher(plain.highest(), boosted.highest());
        return highest == null ? Long.MIN_VALUE : highest.priority;
    }

    /** Tells whether no fiber is here. */
    public boolean isEmpty() {
        return size == 0;
    }

    /** Counts the fibers here. */
    public int size() {
        return size;
    }

    private void link(FiberContext fiber, @Nullable Lane from) {
        (fiber.wokeFromLock() ? boosted : plain).add(fiber, sequenceOwner.nextTicket++, from);
    }

    private @Nullable Lane laneOf(FiberContext fiber) {
        return Lanes.laneOf(fiber, this);
    }

    private @Nullable Lane oldest() {
        return Lane.older(plain.oldest(), boosted.oldest());
    }

    private @Nullable FiberContext take(@Nullable Lane highest, @Nullable Lane boost, @Nullable Lane oldest) {
        if (oldest == null) {
            return null;
        }
        Lane chosen;
        if (picksPastOldest == SHARE - 1) {
            chosen = oldest;
        } else if (highest == null || boost == null) {
            chosen = requireNonNull(highest == null ? boost : highest);
        } else {
            chosen = boostedPastHigher && highest.priority > boost.priority ? highest : boost;
        }
        boostedPastHigher = chosen == boost && highest != null && highest.priority > chosen.priority;
        picksPastOldest = chosen == oldest ? 0 : picksPastOldest + 1;
        FiberContext fiber = requireNonNull(chosen.peek());
        chosen.owner.remove(fiber, chosen);
        ((PriorityReadyQueue) chosen.owner.queue).size--;
        return fiber;
    }
}
