package io.fiberboot.algorithm;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.Ranking;
import io.fiberboot.internal.concurrent.Pace;
import io.fiberboot.internal.concurrent.Route;
import io.fiberboot.internal.task.RuntimeContext;
import org.jspecify.annotations.Nullable;

/**
 * The ranks of {@link SharedWork} and {@link WorkStealing}: a priority, and within that a {@link Pace}. Shares alone would
 * have a query wait for the end of a report's turn. With these it overtakes that turn, and nobody has to mark the report.
 */
@SuppressWarnings("EnumOrdinal")
final class Ranks {
    private static final int PACE_BITS = 2;

    private Ranks() {}

    static long of(long priority, Pace pace) {
        return (priority << PACE_BITS) + pace.ordinal();
    }

    /** A turn that has gone on for long falls behind its route's others. Below zero that is not worth a thread. */
    static long of(FiberContext fiber, long turnNanos) {
        int priority = fiber.properties().getEffectivePriority();
        Route route = RuntimeContext.partyOf(fiber).route();
        long expected = of(priority, paceOf(route));
        return route == null || priority < 0 ? expected : Math.min(expected, of(priority, Pace.of(turnNanos)));
    }

    static Pace paceOf(@Nullable Route route) {
        return route == null ? Pace.ORDINARY : route.pace();
    }

    static long priorityOf(long rank) {
        return rank == Ranking.NONE ? Ranking.NONE : rank >> PACE_BITS;
    }
}
