package io.fiberboot.benchmarks.service;

import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.NeedsVariable;
import io.fiberboot.benchmarks.trial.ServerProcess;
import io.fiberboot.benchmarks.trial.Trial;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;

/**
 * Starts the {@link Shop} in a process of its own, warms it up, and measures one cell after another.
 *
 * <p>A cell is {@code idle}, {@code crowd}, {@code alone:WORK}, {@code marked:WORK} or
 * {@code plain:WORK:9}. The last number is the size of the bulkhead or the adaptive limiter's minimum, and 0 for neither.
 */
@NeedsVariable(Load.URL)
public final class Load {
    public static final int CROWD = 4_000;
    public static final int PEAK_CLIENTS = 16;

    /** A quote and a probe are each due this often, by turns. */
    public static final Duration PERIOD = Duration.ofMillis(5);

    public static final String URL = "FIBER_POSTGRES_URL";

    private static final String QUOTE = "/quotes/42";
    private static final String PROBE = "/actuator/health/liveness";

    private final ServerProcess shop;
    private final int port;

    private Load(ServerProcess shop) throws IOException {
        this.shop = shop;
        port = (int) shop.order("port");
    }

    /** Takes a {@link Setup}. */
    public static void main(String[] arguments) {
        Trial.runAndExit(() -> {
            try (ServerProcess shop = new ServerProcess(Shop.class, List.of(arguments[0], "0"))) {
                Load load = new Load(shop);
                load.warmUp();
                for (String cell : Trial.cells()) {
                    load.measure(cell);
                }
            }
        });
    }

    /** Leaves the compiler a core at first, and ends with a pause for it. */
    private void warmUp() throws Exception {
        run(1, new Clients(1, port, Work.COMPUTE.path(false)));
        run(2, new Clients(2, port, QUOTE), new Clients(1, port, PROBE));
        shop.order("drop");
        run(
                4,
                new Clients(PEAK_CLIENTS, port, QUOTE),
                new Clients(2, port, PROBE),
                new Clients(4, port, Work.MIXED.path(true)),
                new Clients(4, port, Work.MIXED.path(false)));
        shop.order("serve", 0);
        run(1, new Clients(8, port, Work.MIXED.path(true)), new Clients(2, port, QUOTE));
        run(1, new Clients(3, port, Work.SHORT_COMPUTE.path(false)), new Clients(2, port, QUOTE));
        Thread.sleep(Trial.warmUp().multipliedBy(2));
    }

    private static void run(int warmUps, Clients... together) throws InterruptedException {
        Thread.sleep(Trial.warmUp().multipliedBy(warmUps));
        for (Clients clients : together) {
            clients.stop();
        }
    }

    private void measure(String cell) throws Exception {
        String[] parts = cell.split(":", -1);
        shop.order("serve", parts[0].equals("plain") ? parts[2] : 0);
        switch (parts[0]) {
            case "idle" -> flood(cell, 0, Work.MIXED, true);
            case "crowd" -> flood(cell, CROWD, Work.MIXED, true);
            case "alone" -> alone(cell, Work.valueOf(parts[1]));
            default -> {
                Work work = Work.valueOf(parts[1]);
                flood(cell, work.clients(), work, parts[0].equals("marked"));
            }
        }
    }

    private void alone(String cell, Work work) throws Exception {
        Clients clients = new Clients(work.clients(), port, work.path(false));
        Metric.REQUESTS.report(cell, throughput(clients, work, Trial.window().dividedBy(2)));
        shop.order("drop");
        clients.stop();
    }

    private void flood(String cell, int count, Work work, boolean marked) throws Exception {
        TimedCalls quotes = new TimedCalls(port, QUOTE);
        TimedCalls probes = new TimedCalls(port, PROBE);
        Clients clients = new Clients(count, port, work.path(marked));
        Duration leadIn = Trial.window().dividedBy(4);
        // The first collection after the clients have connected copies all of their buffers, in every set-up.
        Thread.sleep(leadIn.dividedBy(2));
        shop.order("heap");
        FutureTask<Double> throughput = new FutureTask<>(() -> throughput(clients, work, leadIn));
        Thread.ofPlatform().start(throughput);
        long due = callOnSchedule(System.nanoTime(), leadIn, quotes, probes, false);
        callOnSchedule(due, Trial.window(), quotes, probes, true);
        Metric.REQUESTS.report(cell, throughput.get());
        // The last calls meet the same load as the others. Only a set-up that starves them gets relief.
        quotes.awaitAnswers(Trial.window().dividedBy(5));
        if (count == CROWD) {
            Metric.HEAP.report(cell, shop.order("heap") / 1e6);
        }
        shop.order("drop");
        clients.stop();
        quotes.awaitAnswers(Duration.ofMinutes(1));
        probes.awaitAnswers(Duration.ofMinutes(1));
        Metric.P50.report(cell, quotes.millisAt(50));
        Metric.P99.report(cell, quotes.millisAt(99));
        Metric.PROBE.report(cell, probes.millisAt(99));
        Metric.ERRORS.report(cell, (double) (quotes.errors.sum() + probes.errors.sum()));
    }

    /** Requests that only compute are counted in parts, as few of them end within a window, and often together. */
    private double throughput(Clients clients, Work work, Duration leadIn) throws Exception {
        if (work.burnMillis() == 0) {
            return clients.servedPerSecond(leadIn, Trial.window());
        }
        Thread.sleep(leadIn);
        long before = shop.order("burnt");
        long start = System.nanoTime();
        Thread.sleep(Trial.window());
        return (shop.order("burnt") - before) * 1e9 / work.burnMillis() / (System.nanoTime() - start);
    }

    /** Returns when the last call was due. */
    private static long callOnSchedule(
            long start, Duration time, TimedCalls quotes, TimedCalls probes, boolean counts) {
        long due = start;
        for (long call = 2 * time.dividedBy(PERIOD); call > 0; call--) {
            due += PERIOD.toNanos() / 2;
            Trial.sleepUntil(due);
            (call % 2 == 0 ? quotes : probes).call(due, counts);
        }
        return due;
    }
}
