package io.fiberboot.internal.web;

import io.fiberboot.internal.concurrent.Party;
import io.fiberboot.internal.concurrent.Route;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sorts the requests that have waited into their {@link Backlog}s, and sets each route's order by those. */
final class Backlogs {
    private final Map<Key, Backlog> backlogs = new HashMap<>();

    /** The routes that have a backlog, each with whether it goes newest first. Only this may be read by any thread. */
    private volatile Map<Route, Boolean> orders = Map.of();

    private record Key(Party party, int priority) {}

    /** Tells the request's backlog what it is doing, and what has become of it since its state was the one before. */
    void note(Watch.State state, Watch.@Nullable State before, long ageNanos) {
        Backlog backlog = backlogs.computeIfAbsent(
                new Key(state.attributes().party(), state.attributes().priority()), _ -> new Backlog());
        boolean hasCaller = state.gaveUpAfter() < 0;
        if (state.isWaiting()) {
            backlog.waiting(ageNanos, hasCaller);
        }
        if (hasCaller && state.isOver()) {
            backlog.served();
        } else if (!hasCaller && (before == null || before.gaveUpAfter() < 0)) {
            backlog.gaveUp(state.gaveUpAfter());
        }
    }

    void endRound(long nanos) {
        backlogs.values().removeIf(backlog -> !backlog.endRound(nanos));
        Map<Route, Boolean> next = new HashMap<>();
        backlogs.forEach((key, backlog) -> {
            Route route = key.party.route();
            if (route != null) {
                next.merge(route, backlog.isNewestFirst(), Boolean::logicalOr);
            }
        });
        if (!next.equals(orders)) {
            orders.keySet().forEach(route -> route.setNewestFirst(next.getOrDefault(route, false)));
            next.forEach(Route::setNewestFirst);
            orders = next;
        }
    }

    boolean has(@Nullable Route route) {
        return route != null && orders.containsKey(route);
    }
}
