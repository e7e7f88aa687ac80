package io.fiberboot.internal.aop;

import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.carrier.Spawner;
import io.fiberboot.scheduler.ScheduleGroup;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Where a call goes: a scheduler's name and manager, perhaps one of its groups, and what decorates the fiber. */
record Destination(
        String scheduler, FiberManager manager, @Nullable ScheduleGroup group, UnaryOperator<Runnable> decorator) {

    FiberBuilder fiber() {
        return (group == null ? manager.fiber() : group.fiber()).decorator(decorator);
    }

    FiberBuilder fiberWithSharedPermit() {
        return group == null ? fiber() : Spawner.of(fiber()).admission(new SharedPermit(group.name()));
    }

    @Nullable
    String groupName() {
        return group == null ? null : group.name();
    }
}
