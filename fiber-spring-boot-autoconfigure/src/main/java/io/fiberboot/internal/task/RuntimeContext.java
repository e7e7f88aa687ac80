package io.fiberboot.internal.task;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.concurrent.CallAttributes;

/** What the library knows of a context. */
public final class RuntimeContext {
    private RuntimeContext() {}

    /** Returns the attributes that a context has now, without what it inherits from those who wait for it. */
    public static CallAttributes attributesOf(FiberContext context) {
        return context.attributes();
    }
}
