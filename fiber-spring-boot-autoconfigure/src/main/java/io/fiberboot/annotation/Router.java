package io.fiberboot.annotation;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.FiberManager;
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

/** Chooses the route of each call of one method. The routes to the context's own schedulers are made beforehand. */
final class Router {
    private final CallerContext callerContext;
    private final String group;
    private final boolean followsCaller;
    private final IdentityHashMap<FiberManager, Route> known = new IdentityHashMap<>();
    private final Route usual;

    /** Takes the names from the annotation, each empty if it gives none. */
    Router(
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
        Map<String, Route> routes = new LinkedHashMap<>();
        for (String name : candidates) {
            FiberManager manager = requireNonNull(context.managers().get(name));
            route(name, manager, context.schedulers().get(name)).ifPresent(route -> {
                routes.put(name, route);
                known.putIfAbsent(manager, route);
            });
        }
        if (routes.isEmpty()) {
            String owner = followsCaller
                    ? FiberSchedulers.DEFAULT
                    : candidates.iterator().next();
            throw declaration.mistake(
                    "names the unknown group '" + group + "'", context.cureForUnknownGroup(owner, candidates));
        }
        if (known.size() > 1 && !routes.containsKey(FiberSchedulers.DEFAULT)) {
            throw declaration.mistake(
                    "names no scheduler, and several have the group '" + group + "'",
                    "Set scheduler to one of: " + String.join(", ", routes.keySet()) + ".");
        }
        this.usual = routes.getOrDefault(
                FiberSchedulers.DEFAULT, routes.values().iterator().next());
    }

    /** Returns the route for the calling thread. A group's limit is never bypassed to stay on the caller's scheduler. */
    Route route() {
        Scheduler current = followsCaller ? CurrentScheduler.find().orElse(null) : null;
        if (current == null) {
            return usual;
        }
        FiberManager manager = current.manager();
        Route route = known.get(manager);
        return route != null ? route : route(manager.name(), manager, current).orElse(usual);
    }

    /** Returns nothing if the scheduler lacks the group. */
    private Optional<Route> route(String name, FiberManager manager, @Nullable Scheduler scheduler) {
        if (group.isEmpty()) {
            return Optional.of(new Route(name, manager, null, callerContext.decoratorFor(manager)));
        }
        if (scheduler == null) {
            return Optional.empty();
        }
        return FiberSchedulers.groupOf(scheduler, group)
                .map(found -> new Route(name, manager, found, callerContext.decoratorFor(manager)));
    }
}
