package io.fiberboot.observe;

import static io.fiberboot.observe.Vocabulary.word;

import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.internal.concurrent.Route;
import io.fiberboot.internal.web.RequestLimit;
import io.fiberboot.internal.web.RequestListener;
import io.fiberboot.internal.web.Requests;
import io.fiberboot.internal.web.RouteUsage;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;

/**
 * Publishes the meters under {@code fiber.web}. A route gets its own with its first request.
 *
 * @hidden
 */
public final class RequestMeters implements RequestListener {
    private final List<MeterRegistry> registries;
    private final Map<Series, List<Timer>> waits = new ConcurrentHashMap<>();

    private record Series(String route, PriorityBand band) {}

    private RequestMeters(List<MeterRegistry> registries) {
        this.registries = registries;
    }

    /** Registers the gauges in each registry, and counts from now on. */
    public static RequestMeters publish(Requests requests, List<MeterRegistry> registries) {
        for (MeterRegistry registry : registries) {
            Gauge.builder("fiber.web.requests", requests.limit(), RequestLimit::inProgress)
                    .description("Requests that are waiting or being handled")
                    .register(registry);
            Gauge.builder("fiber.web.capacity", requests.limit(), RequestLimit::capacity)
                    .description("Most requests that may be in progress")
                    .register(registry);
        }
        RequestMeters meters = new RequestMeters(registries);
        requests.addListener(meters);
        requests.routeTable().forEachNowAndLater(meters::registerRoute);
        return meters;
    }

    private void registerRoute(RouteUsage usage) {
        Route route = usage.route();
        for (MeterRegistry registry : registries) {
            seconds("fiber.web.route.carrier.time", route, Route::carrierNanos)
                    .description("Time for which a route's requests and their calls have run")
                    .register(registry);
            seconds("fiber.web.route.connection.time", route, Route::connectionNanos)
                    .description("Time for which a route's requests and their calls have held database connections")
                    .register(registry);
            Gauge.builder("fiber.web.route.requests", usage, RouteUsage::inProgress)
                    .description("A route's requests that are waiting or being handled")
                    .tag("route", route.name())
                    .register(registry);
        }
    }

    private static FunctionCounter.Builder<Route> seconds(String name, Route route, ToLongFunction<Route> nanos) {
        return FunctionCounter.builder(name, route, counted -> nanos.applyAsLong(counted) / 1e9)
                .baseUnit("seconds")
                .tag("route", route.name());
    }

    @Override
    public void waited(String route, int priority, long nanos) {
        Series series = new Series(route, PriorityBand.of(priority));
        List<Timer> timers = waits.get(series);
        // On its own, computeIfAbsent may take a lock even if the series is there.
        for (Timer timer : timers != null ? timers : waits.computeIfAbsent(series, this::register)) {
            timer.record(nanos, TimeUnit.NANOSECONDS);
        }
    }

    @Override
    public void refused(String route, Reason reason) {
        Tags tags = Tags.of("route", route, "reason", word(reason));
        for (MeterRegistry registry : registries) {
            BandMeters.counter(registry, "fiber.web.refused", "Requests that were answered with 503", tags)
                    .increment();
        }
    }

    private List<Timer> register(Series series) {
        Timer.Builder timer = Timer.builder("fiber.web.wait")
                .description("Time that a request waited before its handler could begin")
                .tags("route", series.route, "priority", word(series.band));
        return registries.stream().map(timer::register).toList();
    }
}
