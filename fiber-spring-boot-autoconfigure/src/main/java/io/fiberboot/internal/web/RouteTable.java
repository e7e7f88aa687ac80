package io.fiberboot.internal.web;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** The routes of one server, by name. Each comes into being with its first request. */
public final class RouteTable {
    private final Map<String, RouteUsage> routes = new ConcurrentHashMap<>();
    private final List<Consumer<RouteUsage>> listeners = new CopyOnWriteArrayList<>();

    RouteTable() {}

    /** Takes a name that the application has given, and never a client's text. */
    RouteUsage named(String name) {
        RouteUsage known = routes.get(name);
        if (known != null) {
            return known;
        }
        RouteUsage added = routes.computeIfAbsent(name, RouteUsage::new);
        listeners.forEach(listener -> listener.accept(added));
        return added;
    }

    public List<RouteUsage> all() {
        return List.copyOf(routes.values());
    }

    /** Tells a listener of each route, present or to come, at least once. */
    public void forEachNowAndLater(Consumer<RouteUsage> listener) {
        listeners.add(listener);
        routes.values().forEach(listener);
    }
}
