package io.fiberboot.algorithm;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.concurrent.IndexedHeap;
import org.jspecify.annotations.Nullable;

/**
 * One {@link Lane} for each priority in use, ordered both by priority and by the wait of their first fibers. The last
 * lane stays when it runs empty, as the next fiber is likely to want it.
 */
final class Lanes {
    /** The queue that these are part of. */
    final Object queue;

    private final LaneTable table = new LaneTable();
    private final IndexedHeap<Lane> byPriority = new IndexedHeap<>() {
        @Override
        protected boolean precedes(Lane first, Lane second) {
            return first.priority > second.priority;
        }

        @Override
        protected int indexOf(Lane lane) {
            return lane.priorityIndex;
        }

        @Override
        protected void setIndex(Lane lane, int index) {
            lane.priorityIndex = index;
        }
    };
    private final IndexedHeap<Lane> byAge = new IndexedHeap<>() {
        @Override
        protected boolean precedes(Lane first, Lane second) {
            return first.age() < second.age();
        }

        @Override
        protected int indexOf(Lane lane) {
            return lane.ageIndex;
        }

        @Override
        protected void setIndex(Lane lane, int index) {
            lane.ageIndex = index;
        }
    };

    Lanes(Object queue) {
        this.queue = queue;
    }

    /** Returns the lane that holds the fiber, if it is one of the given queue. */
    static @Nullable Lane laneOf(FiberContext fiber, Object queue) {
        return fiber.readyQueue() instanceof Lane lane && lane.owner.queue == queue ? lane : null;
    }

    /**
     * Puts a fiber behind the equals of its present priority. If memory runs out, the fiber stays where it was.
     *
     * @param from the lane that holds it now, if any
     */
    void add(FiberContext fiber, long ticket, @Nullable Lane from) {
        int priority = fiber.properties().getEffectivePriority();
        Lane lane = byPriority.peek();
        if (lane == null || lane.priority != priority || from != null) {
            lane = table.findOrCreate(priority, this);
            byPriority.reserve();
            byAge.reserve();
        }
        if (from != null) {
            from.owner.remove(fiber, from);
        }
        Lane top = byPriority.peek();
        fiber.readyLink(lane, ticket);
        if (lane.size() == 1) {
            lane.ticket = ticket;
            if (lane != top) {
                open(lane, top);
            }
        }
    }

    void remove(FiberContext fiber, Lane lane) {
        fiber.readyUnlink();
        FiberContext first = lane.peek();
        if (first == null) {
            lane.order.allStarted();
            if (byPriority.size() > 1) {
                close(lane);
            }
        } else if (lane.ticket != first.readyStamp()) {
            lane.ticket = first.readyStamp();
            byAge.update(lane);
        }
    }

    /** Puts the lane of a priority behind all others in the order of age. */
    void hadShare(int priority, long ticket) {
        Lane lane = at(priority);
        if (lane != null) {
            lane.lastShare = ticket;
            byAge.update(lane);
        }
    }

    @Nullable
    Lane highest() {
        return unlessEmpty(byPriority.peek());
    }

    @Nullable
    Lane oldest() {
        return unlessEmpty(byAge.peek());
    }

    /** Returns the oldest lane below a priority, above which there is none. */
    @Nullable
    Lane oldestBelow(int highest) {
        Lane top = byPriority.peek();
        return unlessEmpty(byAge.peekExcept(top != null && top.priority == highest ? top : null));
    }

    @Nullable
    Lane at(int priority) {
        Lane top = highest();
        if (top == null || top.priority <= priority) {
            return top != null && top.priority == priority ? top : null;
        }
        return unlessEmpty(table.find(priority));
    }

    private void open(Lane lane, @Nullable Lane top) {
        if (top != null && top.isEmpty()) {
            close(top);
        }
        byPriority.add(lane);
        byAge.add(lane);
    }

    private void close(Lane lane) {
        byPriority.remove(lane);
        byAge.remove(lane);
        table.emptied(lane);
    }

    private static @Nullable Lane unlessEmpty(@Nullable Lane lane) {
        return lane == null || lane.isEmpty() ? null : lane;
    }
}
