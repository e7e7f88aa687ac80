package io.fiberboot.algorithm;

import io.fiberboot.fiber.ReadyQueue;
import org.jspecify.annotations.Nullable;

/** The fibers of one priority, in the order of their tickets. */
final class Lane extends ReadyQueue {
    final Lanes owner;
    final int priority;

    /** The ticket of the first fiber. */
    long ticket;

    int priorityIndex;
    int ageIndex;

    Lane(Lanes owner, int priority) {
        this.owner = owner;
        this.priority = priority;
    }

    /** Returns the lane whose first fiber has the higher priority or, among equals, came earlier. */
    static @Nullable Lane higher(@Nullable Lane first, @Nullable Lane second) {
        if (first == null || second == null || first.priority == second.priority) {
            return older(first, second);
        }
        return first.priority > second.priority ? first : second;
    }

    /** Returns the lane whose first fiber came earlier. */
    static @Nullable Lane older(@Nullable Lane first, @Nullable Lane second) {
        if (first == null || second == null) {
            return first == null ? second : first;
        }
        return first.ticket < second.ticket ? first : second;
    }
}
