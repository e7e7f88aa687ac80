package io.fiberboot.internal.web;

import static java.util.Objects.requireNonNullElse;

import io.fiberboot.internal.aop.PriorityMethod;
import io.fiberboot.scheduler.ScheduleGroup;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What the application has said about the requests of a route.
 *
 * @param name identifies the route, stands for it wherever it is shown, and is never a client's text
 * @param group the group whose permit a request needs, or null
 * @param maxWait how long a request may wait before its handler begins, or null for no limit
 * @param cutoff when a request's work is cancelled
 * @param handler the annotated method that handles the requests, or null
 * @param isGuess whether these hold only until Spring MVC has chosen one of several handlers
 */
public record RouteSettings(
        String name,
        int priority,
        @Nullable ScheduleGroup group,
        @Nullable Duration maxWait,
        Cutoff cutoff,
        @Nullable PriorityMethod handler,
        boolean isGuess) {
    static final RouteSettings UNMARKED = new RouteSettings("default", 0, null, null, Cutoff.NEVER, null, false);
    static final RouteSettings PROBE =
            new RouteSettings("health", Integer.MAX_VALUE, null, null, Cutoff.NEVER, null, false);

    /** Returns these with whatever the handler's annotation says in their place. A declared route keeps its name otherwise. */
    RouteSettings handledBy(@Nullable Handler found) {
        if (found == null || this == PROBE) {
            return this;
        }
        PriorityMethod method = found.annotation();
        if (method == null) {
            return this == UNMARKED ? new RouteSettings(found.name(), 0, null, null, Cutoff.NEVER, null, false) : this;
        }
        return new RouteSettings(
                found.name(),
                requireNonNullElse(method.fixedPriority(), priority),
                method.group() != null ? method.group() : group,
                method.maxWait() != null ? method.maxWait() : maxWait,
                cutoff.with(method),
                method,
                false);
    }

    /** Returns this route, in the other's group if it has none. */
    RouteSettings orGroupOf(RouteSettings other) {
        return group != null ? this : new RouteSettings(name, priority, other.group, maxWait, cutoff, handler, isGuess);
    }

    /** Returns what holds until it is known which of several handlers a request is for: nothing that may hold it up. */
    RouteSettings undecided(int highestPriority) {
        return this == PROBE ? this : new RouteSettings(name, highestPriority, null, null, Cutoff.NEVER, null, true);
    }

    /** Tells whether the application has given this route. */
    boolean isDeclared() {
        return this != UNMARKED && this != PROBE;
    }

    /** Tells whether only a classifier can still change the route, the priority or the tenant. */
    boolean isFinal() {
        return !isGuess && !needsArguments();
    }

    boolean needsArguments() {
        return handler != null && handler.needsArguments();
    }
}
