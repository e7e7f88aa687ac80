package io.fiberboot.algorithm;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.ReadyQueue;
import org.jspecify.annotations.Nullable;

/** The fibers of one rank, in the order of their tickets. */
final class Lane extends ReadyQueue {
    final Lanes owner;
    final long rank;

    /** The ticket of the first fiber. */
    long ticket;

    int rankIndex;
    int ageIndex;

    Lane(Lanes owner, long rank) {
        this.owner = owner;
        this.rank = rank;
    }

    /** Ranks by priority and, among equals, puts first those that a transfer woke. */
    static long rankOf(FiberContext fiber) {
        return 2L * fiber.properties().getEffectivePriority() + (fiber.wokeFromTransfer() ? 1 : 0);
    }

    int priority() {
        return (int) (rank >> 1);
    }

    /** Returns the lane whose first fiber has the higher rank or, among equals, came earlier. */
    static @Nullable Lane higher(@Nullable Lane first, @Nullable Lane second) {
        if (first == null || second == null || first.rank == second.rank) {
            return older(first, second);
        }
        return first.rank > second.rank ? first : second;
    }

    /** Returns the lane whose first fiber came earlier. */
    static @Nullable Lane older(@Nullable Lane first, @Nullable Lane second) {
        if (first == null || second == null) {
            return first == null ? second : first;
        }
        return first.ticket < second.ticket ? first : second;
    }
}
