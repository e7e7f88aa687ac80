package io.fiberboot.observe;

import static java.util.Comparator.comparingLong;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.fiberboot.internal.web.RouteUsage;
import java.util.List;

/**
 * A route as the endpoint shows it. The times and the refusals are sums since start-up.
 *
 * @param carrierMillis how long its requests, and the calls that they have made, have run
 * @param connectionMillis how long those have held database connections
 * @hidden
 */
public record RouteDescriptor(String name, long carrierMillis, long connectionMillis, int inProgress, long refused) {
    /** Returns those that have used most time first. */
    static List<RouteDescriptor> dearestFirst(List<RouteUsage> routes) {
        return routes.stream()
                .map(RouteDescriptor::of)
                .sorted(comparingLong((RouteDescriptor route) -> route.carrierMillis + route.connectionMillis)
                        .reversed()
                        .thenComparing(RouteDescriptor::name))
                .toList();
    }

    private static RouteDescriptor of(RouteUsage usage) {
        return new RouteDescriptor(
                usage.route().name(),
                NANOSECONDS.toMillis(usage.route().carrierNanos()),
                NANOSECONDS.toMillis(usage.route().connectionNanos()),
                usage.inProgress(),
                usage.refused());
    }
}
