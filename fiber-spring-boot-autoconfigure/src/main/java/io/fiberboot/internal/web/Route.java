package io.fiberboot.internal.web;

import static java.util.Objects.requireNonNullElse;

import io.fiberboot.internal.aop.PriorityMethod;
import io.fiberboot.scheduler.ScheduleGroup;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What the application has said about some requests.
 *
 * @param name stands for the requests wherever they are shown, and is never a client's text
 * @param group the group whose permit a request needs, or null
 * @param maxWait how long a request may wait before its handler begins, or null for no limit
 * @param handler the annotated method that handles the requests, or null
 */
public record Route(
        String name,
        int priority,
        @Nullable ScheduleGroup group,
        @Nullable Duration maxWait,
        @Nullable PriorityMethod handler) {
    static final Route UNMARKED = new Route("default", 0, null, null, null);
    static final Route PROBE = new Route("health", Integer.MAX_VALUE, null, null, null);

    /** Returns this route with whatever the handler's annotation says in place of its own settings. */
    Route handledBy(@Nullable PriorityMethod method) {
        return method == null || this == PROBE
                ? this
                : new Route(
                        method.name(),
                        requireNonNullElse(method.fixedPriority(), priority),
                        method.group() != null ? method.group() : group,
                        method.maxWait() != null ? method.maxWait() : maxWait,
                        method);
    }

    /** Returns this route, in the other's group if it has none. */
    Route orGroupOf(Route other) {
        return group != null ? this : new Route(name, priority, other.group, maxWait, handler);
    }

    /** Returns what holds until it is known which of several handlers a request is for: nothing that may hold it up. */
    Route undecided(int highestPriority) {
        return this == PROBE ? this : new Route(name, highestPriority, null, null, null);
    }

    /** Tells whether the application has given this route. */
    boolean isDeclared() {
        return this != UNMARKED && this != PROBE;
    }

    boolean needsArguments() {
        return handler != null && handler.needsArguments();
    }
}
