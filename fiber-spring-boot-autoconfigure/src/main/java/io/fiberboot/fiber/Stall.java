package io.fiberboot.fiber;

import java.time.Duration;
import java.util.List;

/**
 * A fiber that holds its carrier.
 *
 * @param kind what the fiber is doing, and what was done about it
 * @param carrier the name of the carrier's thread
 * @param fiber the fiber
 * @param duration how long the watchdog has seen it there
 * @param stack where the fiber was when it was reported
 */
public record Stall(Kind kind, String carrier, Fiber<?> fiber, Duration duration, List<StackTraceElement> stack) {

    /** What the watchdog found. */
    public enum Kind {
        /** The fiber computes. It keeps the carrier. */
        COMPUTING,
        /** The fiber blocks the thread, and a spare thread has taken over the carrier's loop. */
        HANDED_OFF,
        /** The fiber blocks the thread, and no spare thread is left. */
        NO_SPARE_THREAD
    }
}
