package io.fiberboot.algorithm;

import io.fiberboot.fiber.FiberContext;
import org.jspecify.annotations.Nullable;

/** One {@link Lane} for each priority in use, ordered both by priority and by the wait of their first fibers. */
final class Lanes {
    final PriorityReadyQueue queue;

    private final LaneTable byNumber = new LaneTable();

    private final IndexedHeap<Lane> byPriority = new IndexedHeap<>() {
        @Override
        boolean precedes(Lane first, Lane second) {
            return first.priority > second.priority;
        }

        @Override
        int indexOf(Lane lane) {
            return lane.priorityIndex;
        }

        @Override
        void setIndex(Lane lane, int index) {
            lane.priorityIndex = index;
        }
    };

    private final IndexedHeap<Lane> byAge = new IndexedHeap<>() {
        @Override
        boolean precedes(Lane first, Lane second) {
            return first.ticket < second.ticket;
        }

        @Override
        int indexOf(Lane lane) {
            return lane.ageIndex;
        }

        @Override
        void setIndex(Lane lane, int index) {
            lane.ageIndex = index;
        }
    };

    Lanes(PriorityReadyQueue queue) {
        this.queue = queue;
    }

    void add(FiberContext fiber, int priority, long ticket) {
        Lane lane = byNumber.laneFor(priority, this);
        fiber.readyLink(lane, ticket);
        if (lane.size() == 1) {
            lane.ticket = ticket;
            byPriority.add(lane);
            byAge.add(lane);
        }
    }

    void remove(FiberContext fiber, Lane lane) {
        fiber.readyUnlink();
        FiberContext first = lane.peek();
        if (first == null) {
            byPriority.remove(lane);
            byAge.remove(lane);
            byNumber.emptied(lane);
        } else if (lane.ticket != first.readyStamp()) {
            lane.ticket = first.readyStamp();
            byAge.update(lane);
        }
    }

    @Nullable
    Lane highest() {
        return byPriority.peek();
    }

    @Nullable
    Lane oldest() {
        return byAge.peek();
    }
}
