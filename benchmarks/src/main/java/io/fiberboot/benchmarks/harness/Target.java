package io.fiberboot.benchmarks.harness;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;

/**
 * A limit on our figure.
 *
 * @param peers the columns whose best figure the limit is a multiple of, or none if it is in the row's unit
 * @param floor a figure, in the row's unit, that meets an upper limit whatever the peers have
 */
public record Target(boolean lowerIsBetter, double limit, List<String> peers, double floor) {
    private static final double ANY_MULTIPLE = Double.MAX_VALUE;

    public static Target atMost(double limit, String... peers) {
        return new Target(true, limit, List.of(peers), 0);
    }

    public static Target atLeast(double limit, String... peers) {
        return new Target(false, limit, List.of(peers), 0);
    }

    /** Is met by a count of zero, and by any count if the peer's is not zero. */
    public static Target noneUnless(String peer) {
        return atMost(ANY_MULTIPLE, peer);
    }

    public Target orAtMost(double figure) {
        return new Target(lowerIsBetter, limit, peers, figure);
    }

    String describe(Row row) {
        if (limit == ANY_MULTIPLE) {
            return "none unless " + peers.getFirst() + " has some";
        }
        String or =
                floor > 0 ? " or " + Figure.format(floor) + " " + row.metric().unit() : "";
        String of = switch (peers.size()) {
            case 0 -> row.metric().unit();
            case 1 -> "× " + peers.getFirst();
            default -> "× best peer";
        };
        return (lowerIsBetter ? "≤ " : "≥ ") + Figure.format(limit) + " " + of + or;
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
        return others.getCount() < peers.size()
                ? Optional.empty()
                : ours.map(own -> own == 0 ? 0 : own / Math.max(best, floor / limit));
    }

    boolean isMetBy(double value) {
        return lowerIsBetter ? value <= limit : value >= limit;
    }
}
