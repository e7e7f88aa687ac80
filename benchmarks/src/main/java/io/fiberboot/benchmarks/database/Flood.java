package io.fiberboot.benchmarks.database;

import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.NeedsVariable;
import io.fiberboot.benchmarks.trial.Trial;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.DoubleAdder;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** The latency of urgent look-ups, and the throughput of the bulk calls that flood their pool. */
@NeedsVariable(Service.URL)
public final class Flood {
    /** At the rates that are measured, the compiler would be at work for minutes, and its turns would make up the tail. */
    private static final int REHEARSAL_RATE = 4_000;

    private record Window(long from, long to) {}

    private final DoubleAdder bulkCalls = new DoubleAdder();
    private volatile Window window = new Window(0, 0);

    private Flood() {}

    /**
     * Takes a {@link Protection}, the {@link Callers}, the urgent calls a second and a bulk call's hold in milliseconds.
     * Either number may be 0 for no such load. Last comes an urgent query's time in the server, or 0 for a look-up.
     */
    public static void main(String[] arguments) {
        Trial.runAndExit(() -> new Flood()
                .measure(
                        new Service(Protection.valueOf(arguments[0]), true),
                        Callers.valueOf(arguments[1]),
                        Integer.parseInt(arguments[2]),
                        Integer.parseInt(arguments[3]),
                        Integer.parseInt(arguments[4])));
    }

    private void measure(Service service, Callers callers, int rate, int hold, int queryMillis)
            throws InterruptedException {
        Trial.Work lookUp = () -> Service.lookUp(service.urgentPool);
        Trial.Work query = queryMillis == 0 ? lookUp : () -> Service.sleepInServer(service.urgentPool, queryMillis);
        // At the least 100 calls, with the default window.
        Duration time = Trial.window().multipliedBy(rate == 0 ? 1 : rate < 100 ? 5 : 2);
        Histogram latencies = new ConcurrentHistogram(TimeUnit.MINUTES.toNanos(1), 3);
        AtomicInteger presentHold = new AtomicInteger(Math.min(hold, 1));
        if (hold > 0) {
            service.flood(presentHold::get, this::count);
        }
        service.callAtRandom(callers, REHEARSAL_RATE, Trial.warmUp().multipliedBy(4), lookUp, latencies::recordValue);
        presentHold.set(hold);
        service.callAtRandom(callers, rate, Trial.warmUp(), query, latencies::recordValue);
        latencies.reset();

        long start = System.nanoTime();
        window = new Window(start, start + time.toNanos());
        service.callAtRandom(callers, rate, time, query, latencies::recordValue);
        Thread.sleep(hold + 20L); // For the calls that the window's end has cut.

        if (rate > 0) {
            Metric.P50.report(latencies.getValueAtPercentile(50) / 1e6);
            Metric.P99.report(latencies.getValueAtPercentile(99) / 1e6);
        }
        Metric.THROUGHPUT.report(bulkCalls.sum() * 1e9 / (double) time.toNanos());
    }

    /** Counts the part of a call that lies in the window, as long calls finish in waves. */
    private void count(long from, long to) {
        Window present = window;
        long inside = Math.min(to, present.to) - Math.max(from, present.from);
        if (inside > 0) {
            bulkCalls.add((double) inside / (double) (to - from));
        }
    }
}
