package io.fiberboot.internal.task;

import io.fiberboot.fiber.FiberState;
import io.fiberboot.fiber.FiberTimings;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a {@link SpawnedFiber} needs of whatever gives it a thread and turns. */
public interface Runner {
    SpawnedFiber<?> future();

    RuntimeContext context();

    Ledger ledger();

    /** Returns the fiber's thread, which is null before it starts and after it ends. */
    @Nullable
    Thread thread();

    FiberState publicState();

    Optional<FiberTimings> timings();

    /** Tells whether the algorithm ranks its fibers. Only then do joins affect the order. */
    boolean isRanked();

    /** Says that a fiber which has started is waiting for this one. */
    void markAwaited();

    boolean isAwaited();

    /** Moves the fiber in whichever queue holds it. */
    void reorder();

    /** Says that the body has ended, or will never start. */
    void stopTiming();

    /** Lets go of a dropped fiber that had already been sent to the carriers. */
    void discard();

    /** The last act of the fiber's thread. */
    void end();
}
