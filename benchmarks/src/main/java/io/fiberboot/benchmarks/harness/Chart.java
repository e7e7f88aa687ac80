package io.fiberboot.benchmarks.harness;

import io.fiberboot.benchmarks.trial.Metric;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/** The flooded service as SVG: for each workload a group of bars, with the quote's p99 beside bulk throughput. */
public final class Chart {
    private static final List<String> COLOURS = List.of("#d55e00", "#999999", "#0072b2");
    private static final int LABELS = 210;
    private static final int PANEL = 360;
    private static final int LONGEST_BAR = 300;
    private static final int LINE = 14;

    private final Results results;
    private final Table table;
    private final Svg svg = new Svg();

    private Chart(Results results, Table table) {
        this.results = results;
        this.table = table;
    }

    /** Draws the cases of a table whose probes report both metrics. Its first two columns have colours of their own. */
    public static String of(Results results, Table table) {
        return new Chart(results, table).draw();
    }

    private String draw() {
        svg.text(LABELS, 20, "bold", "Quote p99 in ms, logarithmic: shorter is better");
        svg.text(LABELS + PANEL, 20, "bold", "Bulk requests a second: longer is better");
        int y = 30;
        for (List<Row> rows : table.cases()) {
            Row row = rows.getFirst();
            y += LINE;
            svg.text(10, y, "bold", row.work());
            for (Entry entry : row.entries()) {
                y += LINE;
                svg.text(20, y, "normal", entry.heading());
                bar(LABELS, y, entry, Metric.P99, table.rows(), value -> Math.log(Math.max(1, value)));
                bar(LABELS + PANEL, y, entry, Metric.REQUESTS, List.of(row), value -> value);
            }
            y += LINE / 2;
        }
        return svg.document("Quote latency and bulk throughput", LABELS + 2 * PANEL, y + LINE);
    }

    /** The largest figure of the given rows gets the longest bar. */
    private void bar(int x, int y, Entry entry, Metric metric, List<Row> rows, DoubleUnaryOperator scale) {
        results.figure(entry.probe(), metric)
                .ifPresentOrElse(
                        figure -> {
                            int length = (int) (LONGEST_BAR
                                    * scale.applyAsDouble(figure.median())
                                    / scale.applyAsDouble(largest(metric, rows)));
                            String colour = COLOURS.get(
                                    Math.min(table.headings().indexOf(entry.heading()), COLOURS.size() - 1));
                            svg.add(
                                    "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"11\" fill=\"%s\"/>",
                                    x, y - 10, length, colour);
                            svg.text(x + length + 4, y, "normal", Figure.format(figure.median()));
                        },
                        () -> svg.text(x, y, "normal", results.whyAbsent(entry.probe())));
    }

    private double largest(Metric metric, List<Row> rows) {
        return rows.stream()
                .flatMap(row -> row.entries().stream())
                .flatMap(entry -> results.figure(entry.probe(), metric).stream())
                .mapToDouble(Figure::median)
                .max()
                .orElseThrow();
    }
}
