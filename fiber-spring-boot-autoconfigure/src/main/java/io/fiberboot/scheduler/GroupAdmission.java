package io.fiberboot.scheduler;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.task.Admission;
import org.jspecify.annotations.Nullable;

/**
 * Holds a manager's new fibers back until their group has a permit for them.
 *
 * @param expires whether the group's {@code max-wait} holds for them
 */
record GroupAdmission(GroupGate group, boolean expires) implements Admission {
    @Override
    public String name() {
        return group.name;
    }

    @Override
    public void reserve(FiberContext fiber, boolean required) {
        group.reserve(fiber, required);
    }

    @Override
    public boolean offer(FiberContext fiber) {
        return group.offer(fiber, expires ? group.limits().maxWait() : null);
    }

    @Override
    public void changed(FiberContext fiber) {}

    @Override
    public @Nullable FiberContext leave(FiberContext fiber) {
        group.leave(fiber);
        return null;
    }
}
