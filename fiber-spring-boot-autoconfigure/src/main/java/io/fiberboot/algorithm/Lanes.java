package io.fiberboot.algorithm;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.concurrent.IndexedHeap;
import org.jspecify.annotations.Nullable;

/**
 * One {@link Lane} for each rank in use, ordered both by rank and by the wait of their first fibers. The last lane
 * stays when it runs empty, as the next fiber is likely to want it.
 */
final class Lanes {
    final PriorityReadyQueue queue;

    private final LaneTable byNumber = new LaneTable();

    private final IndexedHeap<Lane> byRank = new IndexedHeap<>() {
        @Override
        protected boolean precedes(Lane first, Lane second) {
            return first.rank > second.rank;
        }

        @Override
        protected int indexOf(Lane lane) {
            return lane.rankIndex;
        }

        @Override
        protected void setIndex(Lane lane, int index) {
            lane.rankIndex = index;
        }
    };

    private final IndexedHeap<Lane> byAge = new IndexedHeap<>() {
        @Override
        protected boolean precedes(Lane first, Lane second) {
            return first.ticket < second.ticket;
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

    Lanes(PriorityReadyQueue queue) {
        this.queue = queue;
    }

    void add(FiberContext fiber, long ticket) {
        long rank = Lane.rankOf(fiber);
        Lane top = byRank.peek();
        Lane lane = top != null && top.rank == rank ? top : byNumber.laneFor(rank, this);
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
            if (byRank.size() > 1) {
                close(lane);
            }
        } else if (lane.ticket != first.readyStamp()) {
            lane.ticket = first.readyStamp();
            byAge.update(lane);
        }
    }

    @Nullable
    Lane highest() {
        return unlessEmpty(byRank.peek());
    }

    @Nullable
    Lane oldest() {
        return unlessEmpty(byAge.peek());
    }

    private void open(Lane lane, @Nullable Lane top) {
        if (top != null && top.isEmpty()) {
            close(top);
        }
        byRank.add(lane);
        byAge.add(lane);
    }

    private void close(Lane lane) {
        byRank.remove(lane);
        byAge.remove(lane);
        byNumber.emptied(lane);
    }

    private static @Nullable Lane unlessEmpty(@Nullable Lane lane) {
        return lane == null || lane.isEmpty() ? null : lane;
    }
}
