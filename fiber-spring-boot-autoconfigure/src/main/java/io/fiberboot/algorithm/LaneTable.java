package io.fiberboot.algorithm;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the lane of a rank. The few ranks that most programs use keep their lanes in a small cache even when
 * empty, so that a switch allocates nothing. Any other lane is dropped with its last fiber.
 */
final class LaneTable {
    private static final int CACHE_BITS = 6;

    private final @Nullable Lane[] cache = new Lane[1 << CACHE_BITS];
    private final Map<Long, Lane> lanes = new HashMap<>();

    Lane laneFor(long rank, Lanes owner) {
        int slot = slotOf(rank);
        Lane cached = cache[slot];
        if (cached != null && cached.rank == rank) {
            return cached;
        }
        Lane lane = lanes.get(rank);
        if (lane == null) {
            lane = new Lane(owner, rank);
            lanes.put(rank, lane);
        }
        if (cached != null && cached.isEmpty()) {
            lanes.remove(cached.rank);
        }
        cache[slot] = lane;
        return lane;
    }

    void emptied(Lane lane) {
        if (cache[slotOf(lane.rank)] != lane) {
            lanes.remove(lane.rank);
        }
    }

    private static int slotOf(long rank) {
        return (int) ((rank * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - CACHE_BITS));
    }
}
