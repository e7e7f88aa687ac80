package io.fiberboot.internal.web;

import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Route;

/** One route of a server, and what its requests have used. */
public final class RouteUsage {
    final Route route;

    /** What each request starts from, made once. */
    final CallAttributes attributes;

    final String fiberName;

    RouteUsage(String name) {
        this.route = new Route(name);
        this.attributes = CallAttributes.ofRequest(route);
        this.fiberName = "web:" + name;
    }
}
