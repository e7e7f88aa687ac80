package io.fiberboot.algorithm;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the lane of a priority. The few priorities that most programs use keep their lanes in a small cache even when
 * empty, so that a switch allocates nothing. Any other lane is dropped with its last fiber.
 */
final class LaneTable {
    private static final int CACHE_BITS = 6;

    private final @Nullable Lane[] cache = new Lane[1 << CACHE_BITS];
    private final Map<Integer, Lane> lanes = new HashMap<>();

    @Nullable
    Lane find(int priority) {
        Lane cached = cache[slotOf(priority)];
        return cached != null && cached.priority == priority ? cached : lanes.get(priority);
    }

    Lane findOrCreate(int priority, Lanes owner) {
        Lane lane = find(priority);
        if (lane == null) {
            lane = new Lane(owner, priority);
            lanes.put(lane.key, lane);
        }
        int slot = slotOf(priority);
        Lane cached = cache[slot];
        if (cached != lane) {
            if (cached != null && cached.isEmpty()) {
                lanes.remove(cached.key);
            }
            cache[slot] = lane;
        }
        return lane;
    }

    void emptied(Lane lane) {
        if (cache[slotOf(lane.priority)] != lane) {
            lanes.remove(lane.key);
        }
    }

    private static int slotOf(int priority) {
        return (priority * 0x9E3779B9) >>> (Integer.SIZE - CACHE_BITS);
    }
}
