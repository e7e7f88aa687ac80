package io.fiberboot.internal.web;

import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Route;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/** One route of a server, and what its requests have used. */
public final class RouteUsage {
    /** What each request starts from, made once. */
    final CallAttributes attributes;

    final String fiberName;
    final AtomicInteger inProgress = new AtomicInteger();
    final LongAdder refused = new LongAdder();

    private final Route route;

    RouteUsage(String name) {
        this.route = new Route(name);
        this.attributes = CallAttributes.ofRequest(route);
        this.fiberName = "web:" + name;
    }

    public Route route() {
        return route;
    }

    /** Counts its requests that are waiting or being handled. */
    public int inProgress() {
        return inProgress.get();
    }

    /** Counts its requests that have been answered with 503. */
    public long refused() {
        return refused.sum();
    }
}
