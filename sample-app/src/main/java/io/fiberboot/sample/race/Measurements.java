package io.fiberboot.sample.race;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What was seen during one round. Times are in nanoseconds from its start. */
final class Measurements {
    private static final long STEP = Duration.ofMillis(500).toNanos();

    /**
     * Half a second of a round.
     *
     * @param second when it ended
     * @param slowestQuoteMillis the longest latency of the quotes that were due in it, or null if there were none
     * @param exportsPerSecond the rate at which exports were finished in it
     */
    record Point(double second, @Nullable Double slowestQuoteMillis, double exportsPerSecond) {}

    /** A round so far. A quote that has no answer yet counts with the time that it has waited. */
    record Summary(
            double seconds,
            int quotes,
            int exports,
            int failures,
            double medianMillis,
            double p99Millis,
            double exportsPerSecond,
            List<Point> points) {}

    /** One urgent call. It is timed from when it was due, so a delay in making it cannot hide. */
    static final class Timing {
        private final long due;
        private volatile long answered = Long.MAX_VALUE;

        private Timing(long due) {
            this.due = due;
        }

        void answeredAt(long time) {
            answered = time;
        }

        private double millis(long now) {
            return (Math.min(answered, now) - due) / 1e6;
        }
    }

    private final List<Timing> quotes = new ArrayList<>();
    private final List<Long> exportEnds = new ArrayList<>();
    private int failures;

    synchronized Timing quoteDueAt(long time) {
        Timing timing = new Timing(time);
        quotes.add(timing);
        return timing;
    }

    synchronized void exportEndedAt(long time) {
        exportEnds.add(time);
    }

    synchronized void callFailed() {
        failures++;
    }

    /** Sums up the time from the start to {@code until}, as it is known at {@code now}. */
    Summary summarize(long until, long now) {
        List<Timing> timings;
        List<Long> ends;
        int failed;
        // Only the copying holds the lock, as the calls that are being measured take it too.
        synchronized (this) {
            timings = quotes.stream().filter(quote -> quote.due < until).toList();
            ends = exportEnds.stream().filter(end -> end < until).toList();
            failed = failures;
        }
        double[] latencies = timings.stream()
                .mapToDouble(quote -> quote.millis(now))
                .sorted()
                .toArray();
        List<Point> points = IntStream.range(0, (int) (until / STEP))
                .mapToObj(step -> point(step, timings, ends, now))
                .toList();
        return new Summary(
                until / 1e9,
                latencies.length,
                ends.size(),
                failed,
                percentile(latencies, 0.5),
                percentile(latencies, 0.99),
                perSecond(ends.size(), until),
                points);
    }

    private static Point point(int step, List<Timing> timings, List<Long> ends, long now) {
        Double slowest = timings.stream()
                .filter(quote -> quote.due / STEP == step)
                .map(quote -> quote.millis(now))
                .max(Double::compare)
                .orElse(null);
        long exports = ends.stream().filter(end -> end / STEP == step).count();
        return new Point((step + 1) * STEP / 1e9, slowest, perSecond(exports, STEP));
    }

    private static double percentile(double[] sorted, double share) {
        return sorted.length == 0 ? 0 : sorted[(int) Math.ceil(share * sorted.length) - 1];
    }

    private static double perSecond(long count, long nanos) {
        return count * 1e9 / Math.max(1, nanos);
    }
}
