package io.fiberboot.internal.task;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.concurrent.CallAttributes;
import org.jspecify.annotations.Nullable;

/** The time for which a call has attributes of its own. Closing it gives the caller its former ones back. */
public final class AttributeScope implements AutoCloseable {
    private final FiberContext caller;
    private final @Nullable Object earlierPromotion;
    private final CallAttributes former;

    /** Only the running context may open a scope, and close it. */
    public AttributeScope(FiberContext caller, CallAttributes attributes) {
        this.caller = caller;
        this.earlierPromotion = caller.promotion();
        this.former = caller.attributes();
        change(attributes);
    }

    /** A promotion that came meanwhile stays. One that races with this is either seen here, or comes last. */
    @Override
    public void close() {
        FiberContext.Promotion latest;
        do {
            latest = caller.promotion();
            change(latest == null || latest == earlierPromotion ? former : former.withPriority(latest.priority));
        } while (latest != caller.promotion());
    }

    private void change(CallAttributes next) {
        CallAttributes present = caller.attributes();
        if (next.priority() >= present.priority() && next.withPriority(present.priority()).equals(present)) {
            caller.properties().setPriority(next.priority()); // Nobody else has become more urgent.
        } else {
            caller.requeueWith(next, false);
        }
    }
}
