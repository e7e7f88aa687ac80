package io.fiberboot.web;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.concurrent.Tenant;
import org.jspecify.annotations.Nullable;

/** The priority and tenant of a thread that is no fiber, which it gets back after working on a request. */
record PlainThread(int priority, @Nullable Tenant tenant) implements AutoCloseable {
    /** Returns null on a fiber. */
    static @Nullable PlainThread save() {
        if (ThisFiber.current().isPresent()) {
            return null;
        }
        FiberContext thread = FiberContext.active();
        return new PlainThread(thread.properties().getPriority(), thread.tenant());
    }

    @Override
    public void close() {
        FiberContext.active().become(priority, tenant, false);
    }
}
