package io.fiberboot.internal.task;

import io.fiberboot.internal.concurrent.CallAttributes;
import org.jspecify.annotations.Nullable;

/** The time for which a call has attributes of its own. Closing it gives the caller its former ones back. */
public final class AttributeScope implements AutoCloseable {
    private final RuntimeContext caller;
    private final RuntimeContext.@Nullable Promotion earlierPromotion;
    private final CallAttributes former;

    /** Only the running context may open a scope, and close it. */
    public AttributeScope(RuntimeContext caller, CallAttributes attributes) {
        this.caller = caller;
        this.earlierPromotion = caller.latestPromotion;
        this.former = RuntimeContext.attributesOf(caller);
        change(attributes);
    }

    /** A promotion that came meanwhile stays. One that races with this is either seen here, or comes last. */
    @Override
    public void close() {
        RuntimeContext.Promotion latest;
        do {
            latest = caller.latestPromotion;
            change(latest == null || latest == earlierPromotion ? former : former.withPriority(latest.priority));
        } while (latest != caller.latestPromotion);
    }

    private void change(CallAttributes next) {
        CallAttributes present = RuntimeContext.attributesOf(caller);
        if (next.priority() >= present.priority()
                && next.withPriority(present.priority()).equals(present)) {
            caller.properties().setPriority(next.priority()); // Nobody else has become more urgent.
        } else {
            caller.requeueWith(next, false);
        }
    }
}
