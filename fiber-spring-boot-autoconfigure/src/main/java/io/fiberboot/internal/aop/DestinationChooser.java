package io.fiberboot.internal.aop;

import static java.util.Objects.requireNonNull;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.context.CallerContext;
import io.fiberboot.internal.declaration.Declaration;
import io.fiberboot.internal.support.Spelling;
import io.fiberboot.scheduler.CurrentScheduler;
import io.fiberboot.scheduler.Scheduler;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Chooses the destination of each call of one method. The destinations to the context's own schedulers are made beforehand. */
final class DestinationChooser {
    private final CallerContext callerContext;
    private final String group;
    private final boolean followsCaller;
    private final IdentityHashMap<FiberManager, Destination> known = new IdentityHashMap<>();
    private final Destination usual;

    /** Takes the names from the annotation, each empty if it gives none. */
    DestinationChooser(
            Declaration declaration,
            String scheduler,
            String group,
            FiberSchedulers context,
            CallerContext callerContext) {
        this.callerContext = callerContext;
        this.group = group;
        this.followsCaller = scheduler.isEmpty();

        Collection<String> candidates = followsCaller
                ? context.managers().keySet()
                : List.of(Spelling.find(scheduler, context.managers().keySet())
                        .orElseThrow(() -> declaration.mistake(
                                "names the unknown scheduler '" + scheduler + "'",
                                "Declare it under fiber.schedulers, or use one of: "
                                        + String.join(", ", context.managers().keySet()) + ".")));
        Map<String, Destination> destinations = new LinkedHashMap<>();
        for (String name : candidates) {
            FiberManager manager = requireNonNull(context.managers().get(name));
            find(name, manager, context.schedulers().get(name)).ifPresent(destination -> {
                destinations.put(name, destination);
                known.putIfAbsent(manager, destination);
            });
        }
        if (destinations.isEmpty()) {
            String owner = followsCaller
                    ? FiberSchedulers.DEFAULT
                    : candidates.iterator().next();
            throw declaration.mistake(
                    "names the unknown group '" + group + "'", context.cureForUnknownGroup(owner, candidates));
        }
        if (known.size() > 1 && !destinations.containsKey(FiberSchedulers.DEFAULT)) {
            throw declaration.mistake(
                    "names no scheduler, and several have the group '" + group + "'",
                    "Set scheduler to one of: " + String.join(", ", destinations.keySet()) + ".");
        }
        this.usual = destinations.getOrDefault(
                FiberSchedulers.DEFAULT, destinations.values().iterator().next());
    }

    /** Returns the destination for the calling thread. A group's limit is never bypassed to stay on the caller's scheduler. */
    Destination choose() {
        Scheduler current = followsCaller ? CurrentScheduler.find().orElse(null) : null;
        if (current == null) {
            return usual;
        }
        FiberManager manager = current.manager();
        Destination destination = known.get(manager);
        return destination != null ? destination : find(manager.name(), manager, current).orElse(usual);
    }

    /** Returns nothing if the scheduler lacks the group. */
    private Optional<Destination> find(String name, FiberManager manager, @Nullable Scheduler scheduler) {
        if (group.isEmpty()) {
            return Optional.of(new Destination(name, manager, null, callerContext.decoratorFor(manager)));
        }
        if (scheduler == null) {
            return Optional.empty();
        }
        return FiberSchedulers.groupOf(scheduler, group)
                .map(found -> new Destination(name, manager, found, callerContext.decoratorFor(manager)));
    }
}
