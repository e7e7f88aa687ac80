package io.fiberboot.algorithm;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.FiberContext;
import org.jspecify.annotations.Nullable;

/**
 * Chooses among the fibers of one priority and party. First come those that {@linkplain FiberContext#wokeFromEvent
 * have their answer}: behind a queue they would keep their connections until the pool is empty, and urgent fibers wait
 * for it too. Then come the others that are under way, and last those that have not started. None is shut out.
 */
final class EqualsOrder {
    private static final int MOST_ANSWERED_IN_A_ROW = 15;

    private int answeredInARow;

    /** Exists while fibers that have not started are being passed over. */
    private @Nullable StartFloor floor;

    /** Returns which of the three lines a fiber belongs in. */
    static <L> L lineOf(FiberContext fiber, L answered, L begun, L fresh) {
        return !fiber.isUnderWay() ? fresh : fiber.wokeFromEvent() ? answered : begun;
    }

    /** Takes the first fiber of each kind, of which there is at least one. */
    FiberContext choose(@Nullable FiberContext answered, @Nullable FiberContext begun, @Nullable FiberContext fresh) {
        boolean passesBegun = answered != null && begun != null && answeredInARow < MOST_ANSWERED_IN_A_ROW;
        FiberContext started = passesBegun || begun == null ? answered : begun;
        if (started == null) {
            if (floor != null) {
                floor.startedFreely();
            }
            return requireNonNull(fresh);
        }
        if (fresh != null) {
            if (floor == null) {
                floor = new StartFloor();
            }
            if (floor.goesFirst(fresh, started)) {
                return fresh;
            }
        }
        if (passesBegun || answeredInARow != 0) {
            answeredInARow = passesBegun ? answeredInARow + 1 : 0;
        }
        return started;
    }

    void allStarted() {
        floor = null;
    }
}
