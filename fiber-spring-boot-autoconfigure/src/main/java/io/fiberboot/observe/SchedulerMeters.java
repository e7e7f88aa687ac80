package io.fiberboot.observe;

import static io.fiberboot.observe.Vocabulary.word;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberListener;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.ManagerStatistics.CarrierStatistics;
import io.fiberboot.fiber.Stall;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The meters of one scheduler in one registry. What the carriers count is read when the registry asks. */
@SuppressWarnings("EnumOrdinal") // An ordinal only indexes a list that was made from values().
final class SchedulerMeters implements FiberListener {
    private final MeterRegistry registry;
    private final FiberManager manager;
    private final Tags tags;
    private final Census census;
    private final Map<String, List<BandMeters>> bandsByGroup = new ConcurrentHashMap<>();
    private final List<Counter> stallsByKind;

    /** A group that is not among those given gets its meters with its first event. */
    SchedulerMeters(MeterRegistry registry, String scheduler, FiberManager manager, Collection<String> groups) {
        this.registry = registry;
        this.manager = manager;
        this.tags = Tags.of("scheduler", scheduler);
        this.census = new Census(manager, registry.config().clock());
        this.stallsByKind = Stream.of(Stall.Kind.values())
                .map(kind -> BandMeters.counter(
                        registry,
                        "fiber.stalls",
                        "Times that a fiber held its carrier for too long",
                        tags.and("kind", word(kind))))
                .toList();
        counter("fiber.handoffs", "Times that a spare thread took over a blocked carrier", counted ->
                (double) counted.statistics().handOffs());
        counter("fiber.overtakings", "Times that a spare thread ran a more urgent fiber beside a long turn", counted ->
                (double) counted.statistics().overtakings());

        counter("fiber.switches", "Turns that the carriers have run", sumOf(CarrierStatistics::switches));
        counter(
                "fiber.migrations",
                "Turns of a fiber that last ran on another carrier",
                sumOf(CarrierStatistics::migrations));
        counter("fiber.priority.changes", "Changes to the properties of accepted fibers", counted ->
                (double) counted.statistics().priorityChanges());
        FunctionCounter.builder("fiber.carrier.busy", manager, counted -> Census.busyNanos(counted) / 1e9)
                .description("Time that the carriers have not been idle")
                .baseUnit("seconds")
                .tags(tags)
                .register(registry);
        gauge(
                "fiber.carrier.utilization",
                "Share of the carriers' time that was not idle since the last scan",
                census,
                Census::utilization);
        gauge("fiber.carriers", "Carrier threads", manager, FiberManager::threads);
        gauge(
                "fiber.spare.threads",
                "Threads that blocked or overtaken fibers hold while spare ones stand in",
                manager,
                counted -> counted.statistics().spareThreads());
        gauge(
                "fiber.admitted",
                "Fibers that count against the capacity",
                manager,
                counted -> counted.statistics().admitted());
        gauge("fiber.capacity", "Most fibers that may be admitted and unfinished", manager, FiberManager::capacity);

        bandsOf(Vocabulary.NO_GROUP);
        groups.forEach(this::bandsOf);
    }

    @Override
    public void rejected(Fiber<?> fiber, FiberRejectedException rejection) {
        metersOf(fiber).countRejection(rejection);
    }

    @Override
    public void started(Fiber<?> fiber) {
        metersOf(fiber).countStart();
    }

    @Override
    public void ended(Fiber<?> fiber, @Nullable Throwable failure, boolean cancelled) {
        BandMeters meters = metersOf(fiber);
        fiber.timings().ifPresent(meters::record);
        meters.countEnd(failure, cancelled);
    }

    @Override
    public void stalled(Stall stall) {
        stallsByKind.get(stall.kind().ordinal()).increment();
    }

    private BandMeters metersOf(Fiber<?> fiber) {
        return bandsOf(Vocabulary.group(fiber.group()))
                .get(PriorityBand.of(fiber).ordinal());
    }

    private List<BandMeters> bandsOf(String group) {
        List<BandMeters> bands = bandsByGroup.get(group);
        // On its own, computeIfAbsent may take a lock even if the group is there.
        return bands != null ? bands : bandsByGroup.computeIfAbsent(group, this::registerBands);
    }

    private List<BandMeters> registerBands(String group) {
        return Stream.of(PriorityBand.values())
                .map(band -> new BandMeters(registry, tags, group, band, census))
                .toList();
    }

    private void counter(String name, String description, ToDoubleFunction<FiberManager> count) {
        FunctionCounter.builder(name, manager, count)
                .description(description)
                .tags(tags)
                .register(registry);
    }

    private <T> void gauge(String name, String description, T source, ToDoubleFunction<T> value) {
        Gauge.builder(name, source, value).description(description).tags(tags).register(registry);
    }

    private static ToDoubleFunction<FiberManager> sumOf(ToLongFunction<CarrierStatistics> count) {
        return counted -> (double)
                counted.statistics().carriers().stream().mapToLong(count).sum();
    }
}
