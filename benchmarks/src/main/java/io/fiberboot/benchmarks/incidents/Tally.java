package io.fiberboot.benchmarks.incidents;

import io.fiberboot.benchmarks.trial.Connection;
import io.fiberboot.benchmarks.trial.Metric;
import java.util.EnumMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** What the clients of one incident saw. */
final class Tally {
    static final int SERVED = 200;

    private final Histogram latencies = new Histogram(3);
    private final Map<Metric, Integer> failures = new EnumMap<>(Metric.class);
    private final LongSummaryStatistics period = new LongSummaryStatistics();
    private long useful;

    synchronized void countOutcome(int status) {
        switch (status) {
            case SERVED -> {}
            case 503 -> failures.merge(Metric.REFUSALS, 1, Integer::sum);
            case Connection.BROKEN, Connection.TIMED_OUT -> failures.merge(Metric.UNANSWERED, 1, Integer::sum);
            default -> failures.merge(Metric.ERRORS, 1, Integer::sum);
        }
    }

    synchronized void countUseful(int units) {
        useful += units;
    }

    /** Widens the period that the useful work is divided by. */
    synchronized void cover(long from, long to) {
        period.accept(from);
        period.accept(to);
    }

    synchronized void time(long nanos) {
        latencies.recordValue(nanos);
    }

    synchronized double throughput() {
        return useful * 1e9 / (period.getMax() - period.getMin());
    }

    synchronized double p99() {
        return latencies.getValueAtPercentile(99) / 1e6;
    }

    synchronized void report(String incident) {
        Metric.REQUESTS.report(incident, throughput());
        for (Metric kind : List.of(Metric.ERRORS, Metric.REFUSALS, Metric.UNANSWERED)) {
            kind.report(incident, failures.getOrDefault(kind, 0));
        }
        Metric.P50.report(incident, latencies.getValueAtPercentile(50) / 1e6);
        Metric.P99.report(incident, p99());
    }
}
