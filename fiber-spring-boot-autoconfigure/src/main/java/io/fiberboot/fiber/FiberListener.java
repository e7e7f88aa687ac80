package io.fiberboot.fiber;

import org.jspecify.annotations.Nullable;

/**
 * Hears what a manager does. It is never called by a carrier's loop, but it is called by many threads at once and
 * should be quick. What it throws is logged.
 */
public interface FiberListener {

    /** A spawn was refused. Called by the spawning thread. */
    default void rejected(Fiber<?> fiber, FiberRejectedException rejection) {}

    /** A body is about to start. Called by the fiber. */
    default void started(Fiber<?> fiber) {}

    /**
     * An accepted fiber has its outcome and its body is over, or will never start.
     *
     * @param failure null on success, and a {@link FiberRejectedException} if the fiber's group gave up on it
     * @param cancelled whether the outcome came from outside, not from the body
     */
    default void ended(Fiber<?> fiber, @Nullable Throwable failure, boolean cancelled) {}

    /** A fiber has held its carrier for too long. */
    default void stalled(Stall stall) {}
}
