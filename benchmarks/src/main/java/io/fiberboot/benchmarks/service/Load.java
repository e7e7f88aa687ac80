package io.fiberboot.benchmarks.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.NeedsVariable;
import io.fiberboot.benchmarks.trial.Trial;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/**
 * Starts the {@link Shop} in a process of its own, warms it up, and measures one cell after another. A cell is
 * {@code idle}, {@code peak}, {@code crowd}, or a kind of {@link Work} with the size of a bulkhead, as in
 * {@code DATABASE:9}.
 */
@NeedsVariable(Load.URL)
public final class Load {
    public static final int CLIENTS = 400;
    public static final int CROWD = 10 * CLIENTS;
    public static final int PEAK_CLIENTS = 16;

    /** A quote and a probe are each due this often, by turns. */
    public static final Duration PERIOD = Duration.ofMillis(5);

    public static final String URL = "FIBER_POSTGRES_URL";

    private static final String QUOTE = "/quotes/42";
    private static final String PROBE = "/actuator/health/liveness";

    private final BufferedReader answers;
    private final PrintStream orders;
    private final int port;

    private Load(Process shop) throws IOException {
        answers = shop.inputReader(UTF_8);
        orders = new PrintStream(shop.getOutputStream(), true, UTF_8);
        port = (int) answer();
    }

    /** Takes a {@link Setup} and the cells. */
    public static void main(String[] arguments) {
        Trial.runAndExit(() -> {
            Process shop = Trial.fork(Shop.class, Setup.valueOf(arguments[0]).settings)
                    .redirectErrorStream(true)
                    .start();
            Load load = new Load(shop);
            load.warmUp();
            for (String cell : Arrays.asList(arguments).subList(1, arguments.length)) {
                load.measure(cell);
            }
            shop.destroyForcibly().waitFor();
        });
    }

    /** Leaves the compiler a core at first, and ends with a pause for it. */
    private void warmUp() throws Exception {
        for (String path : List.of(QUOTE, PROBE, "/reports/COMPUTE", QUOTE, PROBE)) {
            Clients clients = new Clients(path.equals(QUOTE) ? 2 : 1, port, path);
            Thread.sleep(Trial.warmUp());
            clients.stop();
        }
        order("drop");
        List<Clients> together = List.of(
                new Clients(PEAK_CLIENTS, port, QUOTE),
                new Clients(2, port, PROBE),
                new Clients(PEAK_CLIENTS, port, "/reports/MIXED"));
        Thread.sleep(Trial.warmUp().multipliedBy(8));
        for (Clients clients : together) {
            clients.stop();
        }
        flood("rehearsal", CLIENTS, Work.MIXED, 0);
        Thread.sleep(Trial.warmUp());
    }

    private void measure(String cell) throws Exception {
        switch (cell) {
            case "idle" -> flood(cell, 0, Work.MIXED, 0);
            case "crowd" -> flood(cell, CROWD, Work.MIXED, 0);
            case "peak" -> {
                Clients clients = new Clients(PEAK_CLIENTS, port, QUOTE);
                Thread.sleep(Trial.warmUp().multipliedBy(4));
                clients.beginWindow();
                Thread.sleep(Trial.window());
                Metric.REQUESTS.report(cell, clients.servedPerSecond());
                clients.stop();
            }
            default -> {
                String[] parts = cell.split(":", -1);
                flood(cell, CLIENTS, Work.valueOf(parts[0]), Integer.parseInt(parts[1]));
            }
        }
    }

    private void flood(String cell, int count, Work work, int bulkhead) throws Exception {
        order(Integer.toString(bulkhead));
        TimedCalls quotes = new TimedCalls(port, QUOTE);
        TimedCalls probes = new TimedCalls(port, PROBE);
        Clients clients = new Clients(count, port, "/reports/" + work);
        long due = callOnSchedule(System.nanoTime(), Trial.warmUp().dividedBy(2), quotes, probes, false);
        clients.beginWindow();
        callOnSchedule(due, Trial.window(), quotes, probes, true);
        Metric.REQUESTS.report(cell, clients.servedPerSecond());
        // The last calls meet the same load as the others. Only a set-up that starves them gets relief.
        quotes.awaitAnswers(Trial.warmUp().dividedBy(3));
        if (count == CROWD) {
            Metric.HEAP.report(cell, order("heap") / 1e6);
        }
        order("drop");
        clients.stop();
        quotes.awaitAnswers(Duration.ofMinutes(1));
        probes.awaitAnswers(Duration.ofMinutes(1));
        Metric.P50.report(cell, quotes.millisAt(50));
        Metric.P99.report(cell, quotes.millisAt(99));
        Metric.PROBE.report(cell, probes.millisAt(99));
        Metric.ERRORS.report(cell, (double) (quotes.errors.sum() + probes.errors.sum()));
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

    private long order(String order) throws IOException {
        orders.println(order);
        return answer();
    }

    /** Passes on whatever else the service has printed. */
    private long answer() throws IOException {
        for (String line = answers.readLine(); line != null; line = answers.readLine()) {
            if (line.startsWith(Shop.ANSWER)) {
                return Long.parseLong(line.substring(Shop.ANSWER.length()));
            }
            System.out.println(line);
        }
        throw new IOException("The service has ended");
    }
}
