package io.fiberboot.observe;

import static io.fiberboot.observe.Vocabulary.word;

import io.fiberboot.jdbc.ConnectionListener;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/**
 * Publishes the meters under {@code fiber.jdbc}.
 *
 * @hidden
 */
public final class ConnectionMeters implements ConnectionListener {
    private static final String DATA_SOURCE = "datasource";

    private final List<MeterRegistry> registries;
    private final Map<String, Map<PriorityBand, List<Timer>>> waitsByDataSource = new ConcurrentHashMap<>();

    /** A gauge is registered once, and must then follow a bean that is created again, as in a refresh scope. */
    private final Map<List<String>, IntSupplier> gaugeValues = new ConcurrentHashMap<>();

    /** Creates meters that go to each of the registries. */
    public ConnectionMeters(List<MeterRegistry> registries) {
        this.registries = List.copyOf(registries);
    }

    @Override
    public void ordered(String dataSource, IntSupplier reserve, IntSupplier waiting) {
        gauge("fiber.jdbc.reserve", "Connections that background calls leave to the others", dataSource, reserve);
        gauge("fiber.jdbc.waiting", "Callers that wait for their turn at a connection", dataSource, waiting);
        waitsOf(dataSource);
    }

    @Override
    public void waited(String dataSource, int priority, long nanos) {
        for (Timer timer : waitsOf(dataSource).getOrDefault(PriorityBand.of(priority), List.of())) {
            timer.record(nanos, TimeUnit.NANOSECONDS);
        }
    }

    private void gauge(String name, String description, String dataSource, IntSupplier value) {
        List<String> key = List.of(name, dataSource);
        if (gaugeValues.put(key, value) == null) {
            registries.forEach(registry -> Gauge.builder(
                            name, () -> gaugeValues.getOrDefault(key, value).getAsInt())
                    .description(description)
                    .tag(DATA_SOURCE, dataSource)
                    .register(registry));
        }
    }

    private Map<PriorityBand, List<Timer>> waitsOf(String dataSource) {
        Map<PriorityBand, List<Timer>> waits = waitsByDataSource.get(dataSource);
        // On its own, computeIfAbsent may take a lock even if the data source is there.
        return waits != null ? waits : waitsByDataSource.computeIfAbsent(dataSource, this::registerWaits);
    }

    private Map<PriorityBand, List<Timer>> registerWaits(String dataSource) {
        Map<PriorityBand, List<Timer>> waits = new EnumMap<>(PriorityBand.class);
        for (PriorityBand band : PriorityBand.values()) {
            Timer.Builder timer = Timer.builder("fiber.jdbc.wait")
                    .description("Time that a caller waited for a connection")
                    .tags(DATA_SOURCE, dataSource, "priority", word(band));
            waits.put(band, registries.stream().map(timer::register).toList());
        }
        return waits;
    }
}
