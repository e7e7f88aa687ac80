package io.fiberboot.benchmarks.harness;

import io.fiberboot.benchmarks.trial.Metric;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Measures row after row. A row's contenders take turns, so that a slow spell of the machine hits them all. */
public final class Campaign {
    private final Options options;
    private final Launcher launcher;
    private final Results results = new Results();
    private final Set<Probe> seen = new HashSet<>();
    private final long start = System.nanoTime();

    public Campaign(Options options, PrintStream log) {
        this.options = options;
        this.launcher = new Launcher(options, log);
    }

    public Results measure(List<Table> tables) throws InterruptedException {
        List<Row> rows = tables.stream().flatMap(table -> table.rows().stream()).toList();
        for (Row row : rows) {
            for (Entry entry : row.entries()) {
                if (options.measures(entry) && entry.probe() instanceof Probe.Cell cell) {
                    launcher.select(cell);
                }
            }
        }
        for (Row row : rows) {
            measure(row);
        }
        return results;
    }

    private void measure(Row row) throws InterruptedException {
        List<Entry> entries = new ArrayList<>(row.entries());
        entries.removeIf(entry -> !options.measures(entry) || !seen.add(entry.probe()));
        for (int repeat = 0; repeat < options.repeats(); repeat++) {
            for (Entry entry : entries) {
                String outcome = trial(entry.probe());
                System.err.printf(
                        "%4.0f s  %s, %s: %s%n",
                        (System.nanoTime() - start) / 1e9, row.name(), entry.heading(), outcome);
            }
            entries.removeIf(entry -> results.isAbandoned(entry.probe()));
            Collections.rotate(entries, 1);
        }
    }

    private String trial(Probe probe) throws InterruptedException {
        try {
            if (!launcher.prepare(probe)) {
                results.abandon(probe, Results.NOT_INSTALLED);
                return Results.NOT_INSTALLED;
            }
            Map<Metric, Double> metrics = launcher.measure(probe);
            results.add(probe, metrics);
            return metrics.entrySet().stream()
                    .map(metric -> metric.getKey() + "=" + Figure.format(metric.getValue()))
                    .collect(Collectors.joining(" "));
        } catch (InterruptedException interruption) {
            throw interruption;
        } catch (Exception failure) {
            results.abandon(probe, Results.FAILED);
            return Results.FAILED + " (see benchmarks/target/trials.log): " + failure;
        }
    }
}
