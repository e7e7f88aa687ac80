package io.fiberboot.internal.aop;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.task.Admission;
import org.jspecify.annotations.Nullable;

/** Admits a fiber at once under a group's name, as another fiber of its call holds that group's permit. */
record SharedPermit(String name) implements Admission {

    @Override
    public void reserve(FiberContext fiber, boolean required) {}

    @Override
    public boolean offer(FiberContext fiber) {
        return true;
    }

    @Override
    public void changed(FiberContext fiber) {}

    @Override
    public @Nullable FiberContext leave(FiberContext fiber) {
        return null;
    }
}
