package io.fiberboot.internal.task;

import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.platform.StackSpace;
import org.jspecify.annotations.Nullable;

/**
 * One run of an operation that an interrupt would break. If the fiber is cancelled with an interrupt between {@link
 * #enter} and {@link #leave}, it gets that only on leaving, and the operation is told to {@link #stop} instead. An earlier
 * cancellation stops nothing, and is for the operation to act on.
 */
public abstract class StoppableOperation {
    private @Nullable SpawnedFiber<?> fiber;
    private @Nullable StoppableOperation outer;
    private int marks;

    /** Creates an operation that has not begun. */
    protected StoppableOperation() {}

    /** Runs on another thread, possibly after the operation has ended. */
    protected abstract void stop();

    /** Returns {@link ThisFiber#isCancelled}. Inside a shield, or outside a fiber's body, it does nothing more. */
    protected final boolean enter() {
        SpawnedFiber<?> caller = SpawnedFiber.inBody();
        if (caller == null || caller.outcome.isShielded()) {
            return false;
        }
        StackSpace.require();
        RarelyUsedState rareState = caller.rareState();
        outer = rareState.operation;
        rareState.operation = this;
        marks = caller.outcome.withholdInterrupt(false);
        fiber = caller;
        return caller.isCancelledInBody();
    }

    /** Follows {@link #enter} on the same thread, however the operation has ended. */
    protected final void leave() {
        if (fiber != null) {
            fiber.rareState().operation = outer;
            fiber.outcome.restore(marks);
        }
    }
}
