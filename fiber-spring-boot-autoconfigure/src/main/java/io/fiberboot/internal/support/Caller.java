package io.fiberboot.internal.support;

import io.fiberboot.fiber.FiberContext;
import org.jspecify.annotations.Nullable;

/** What the calling fiber or thread passes on to the work that it starts. */
public final class Caller {
    private Caller() {}

    /** Leaves out what the caller has been lent, as that ends with a wait and the new work may outlast it. */
    public static int priority() {
        FiberContext caller = FiberContext.activeIfAny();
        return caller == null ? 0 : caller.properties().getPriority();
    }

    public static @Nullable String tenant() {
        FiberContext caller = FiberContext.activeIfAny();
        return caller == null ? null : caller.properties().getTenant();
    }
}
