package io.fiberboot.internal.aop;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.context.CallerContext;
import io.fiberboot.internal.declaration.Declaration;
import io.fiberboot.internal.declaration.SchedulerLookup;
import io.fiberboot.scheduler.CurrentScheduler;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** Chooses the destination of each call of one method. The destinations to the context's own schedulers are made beforehand. */
final class DestinationChooser {
    private final CallerContext callerContext;
    private final @Nullable String group;
    private final boolean followsCaller;
    private final IdentityHashMap<FiberManager, Destination> known = new IdentityHashMap<>();
    private final Destination usual;

    /** Takes the names from the annotation, each null if it gives none. */
    DestinationChooser(
            Declaration declaration,
            @Nullable String scheduler,
            @Nullable String group,
            FiberSchedulers context,
            CallerContext callerContext) {
        this.callerContext = callerContext;
        this.group = group;
        this.followsCaller = scheduler == null;

        SchedulerLookup.Found named = declaration.lookupIn(context).find(scheduler, group);
        this.usual = new Destination(
                named.scheduler(), named.manager(), named.group(), callerContext.decoratorFor(named.manager()));
        context.schedulers().forEach((name, other) -> known.putIfAbsent(other.manager(), on(name, other)));
    }

    /** Returns the destination for the calling thread. A group's limit is never bypassed to stay on the caller's scheduler. */
    Destination choose() {
        Scheduler current = followsCaller ? CurrentScheduler.find().orElse(null) : null;
        if (current == null) {
            return usual;
        }
        Destination destination = known.get(current.manager());
        return destination != null ? destination : on(current.manager().name(), current);
    }

    /** Returns the usual destination if the scheduler lacks the group. */
    private Destination on(String name, Scheduler scheduler) {
        ScheduleGroup found =
                group == null ? null : SchedulerLookup.groupOf(scheduler, group).orElse(null);
        return group != null && found == null
                ? usual
                : new Destination(name, scheduler.manager(), found, callerContext.decoratorFor(scheduler.manager()));
    }
}
