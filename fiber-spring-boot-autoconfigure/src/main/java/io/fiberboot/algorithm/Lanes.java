package io.fiberboot.algorithm;

import io.fiberboot.fiber.FiberContext;
import org.jspecify.annotations.Nullable;

/** One {@link Lane} for each rank in use, ordered both by rank and by the wait of their first fibers. */
final class Lanes {
    final PriorityReadyQueue queue;

    private final LaneTable byNumber = new LaneTable();

    private final IndexedHeap<Lane> byRank = new IndexedHeap<>() {
        @Override
        boolean precedes(Lane first, Lane second) {
            return first.rank > second.rank;
        }

        @Override
        int indexOf(Lane lane) {
            return lane.rankIndex;
        }

        @Override
        void setIndex(Lane lane, int index) {
            lane.rankIndex = index;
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

    void add(FiberContext fiber, long ticket) {
        Lane lane = byNumber.laneFor(Lane.rankOf(fiber), this);
        fiber.readyLink(lane, ticket);
        if (lane.size() == 1) {
            lane.ticket = ticket;
            byRank.add(lane);
            byAge.add(lane);
        }
    }

    void remove(FiberContext fiber, Lane lane) {
        fiber.readyUnlink();
        FiberContext first = lane.peek();
        if (first == null) {
            byRank.remove(lane);
            byAge.remove(lane);
            byNumber.emptied(lane);
        } else if (lane.ticket != first.readyStamp()) {
            lane.ticket = first.readyStamp();
            byAge.update(lane);
        }
    }

    @Nullable
    Lane highest() {
        return byRank.peek();
    }

    @Nullable
    Lane oldest() {
        return byAge.peek();
    }
}
