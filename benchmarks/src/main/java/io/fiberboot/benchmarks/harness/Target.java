package io.fiberboot.benchmarks.harness;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;

/**
 * A limit on our figure.
 *
 * @param peers the columns whose best figure the limit is a multiple of, or none if it is in the row's unit
 */
public record Target(boolean lowerIsBetter, double limit, List<String> peers) {
    public static Target atMost(double limit, String... peers) {
        return new Target(true, limit, List.of(peers));
    }

    public static Target atLeast(double limit, String... peers) {
        return new Target(false, limit, List.of(peers));
    }

    String describe(Row row) {
        String of = switch (peers.size()) {
            case 0 -> row.metric().unit();
            case 1 -> "× " + peers.getFirst();
            default -> "× best peer";
        };
        return (lowerIsBetter ? "≤ " : "≥ ") + Figure.format(limit) + " " + of;
    }

    /** Returns what the limit applies to, unless a figure that it needs is missing. */
    Optional<Double> value(Row row, Results results) {
        Optional<Double> ours = results.figure(row.ours(), row.metric()).map(Figure::median);
        if (peers.isEmpty()) {
            return ours;
        }
        DoubleSummaryStatistics others = peers.stream()
                .flatMap(peer -> results.figure(row.peer(peer), row.metric()).stream())
                .mapToDouble(Figure::median)
                .summaryStatistics();
        double best = lowerIsBetter ? others.getMin() : others.getMax();
        return others.getCount() < peers.size() ? Optional.empty() : ours.map(own -> own / best);
    }

    boolean isMetBy(double value) {
        return lowerIsBetter ? value <= limit : value >= limit;
    }
}
