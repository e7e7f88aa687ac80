package io.fiberboot.observe;

import static io.fiberboot.observe.Vocabulary.word;

import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.internal.web.RequestListener;
import io.fiberboot.internal.web.Requests;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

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
            Gauge.builder("fiber.web.requests", requests, Requests::inProgress)
                    .description("Requests that are waiting or being handled")
                    .register(registry);
            Gauge.builder("fiber.web.capacity", requests, Requests::capacity)
                    .description("Most requests that may be in progress")
                    .register(registry);
        }
        RequestMeters meters = new RequestMeters(registries);
        requests.addListener(meters);
        return meters;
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
