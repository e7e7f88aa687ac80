package io.fiberboot.internal.aop;

import io.fiberboot.annotation.FiberPriority;
import org.jspecify.annotations.Nullable;

/**
 * A web request that has been given the priority of its handler's {@link FiberPriority} before the handler is called.
 */
public interface HandledRequest {
    /** Returns the handler. */
    PriorityMethod handler();

    /** Gives the request what the handler's arguments have decided, and waits for its turn. */
    void settle(int priority, @Nullable String tenant);
}
