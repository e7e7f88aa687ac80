package io.fiberboot.benchmarks.database;

import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.NeedsVariable;
import io.fiberboot.benchmarks.trial.Trial;
import io.micrometer.core.instrument.Gauge;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** How soon the reserve follows when the urgent load rises or falls tenfold. */
@NeedsVariable(Service.URL)
public final class LoadJump {
    public static final int LOW_RATE = 50;
    public static final int QUERY_MILLIS = 3;

    private static final Duration SAMPLE = Duration.ofMillis(10);

    private LoadJump() {}

    /** Takes true for a rise, and false for a fall. */
    public static void main(String[] arguments) {
        Trial.runAndExit(() -> {
            boolean rise = Boolean.parseBoolean(arguments[0]);
            Service service = new Service(Protection.GATE, true);
            service.flood(() -> 50, (_, _) -> {});
            int before = settled(reserveAt(service, rise ? LOW_RATE : 10 * LOW_RATE, Trial.window()));
            List<Integer> samples = reserveAt(
                    service, rise ? 10 * LOW_RATE : LOW_RATE, Trial.window().multipliedBy(2));
            int after = settled(samples);
            System.out.println("The reserve went from " + before + " to " + after + ": " + samples);
            if (after == before && Trial.window().toSeconds() > 0) {
                throw new IllegalStateException("The reserve did not move");
            }
            Metric.MILLIS.report((double) (samples.indexOf(after) * SAMPLE.toMillis()));
        });
    }

    private static List<Integer> reserveAt(Service service, int rate, Duration time) {
        Gauge reserve = service.meters.get("fiber.jdbc.reserve").gauge();
        CompletableFuture<Void> load = CompletableFuture.runAsync(
                Trial.orDie(() -> service.callAtRandom(
                        Callers.BOTH,
                        rate,
                        time,
                        () -> Service.sleepInServer(service.urgentPool, QUERY_MILLIS),
                        _ -> {})),
                task -> Thread.ofPlatform().start(task));
        List<Integer> samples = new ArrayList<>();
        for (long due = System.nanoTime(); !load.isDone(); due += SAMPLE.toNanos()) {
            Trial.sleepUntil(due);
            samples.add((int) reserve.value());
        }
        return samples;
    }

    /** Returns the median of the second half. */
    private static int settled(List<Integer> samples) {
        List<Integer> late = samples.stream().skip(samples.size() / 2).sorted().toList();
        return late.get(late.size() / 2);
    }
}
