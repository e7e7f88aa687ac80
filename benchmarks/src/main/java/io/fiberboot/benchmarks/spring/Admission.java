package io.fiberboot.benchmarks.spring;

import io.fiberboot.benchmarks.load.Database;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** How long an urgent call waits for a connection, from when it was due, just after a burst of exports. */
public final class Admission {
    public static final int CONNECTIONS = Application.EXPORTS_AT_ONCE + 1;
    public static final int EXPORTS = 100;
    public static final Duration HOLD = Duration.ofMillis(50);
    public static final int URGENT_CALLS = 9;

    private final Database database = new Database(CONNECTIONS);
    private final Calls calls = Application.start().getBean(Calls.class);
    private final Route exports;
    private final Route urgent;

    private Admission(Route exports, Route urgent) throws SQLException {
        this.exports = exports;
        this.urgent = urgent;
    }

    /** Takes the {@link Route} of the exports and that of the urgent calls. */
    public static void main(String[] arguments) {
        Trial.runAndExit(() -> {
            Admission admission = new Admission(Route.valueOf(arguments[0]), Route.valueOf(arguments[1]));
            long warm = System.nanoTime() + Trial.warmUp().toNanos() / 2;
            while (System.nanoTime() - warm < 0) {
                admission.burst(Duration.ofMillis(1));
            }
            Metric.P50.report(admission.burst(HOLD).getValueAtPercentile(50) / 1e6);
        });
    }

    private Histogram burst(Duration hold) {
        Histogram waits = new ConcurrentHistogram(TimeUnit.MINUTES.toNanos(1), 3);
        List<CompletableFuture<?>> all = new ArrayList<>();
        for (int i = 0; i < EXPORTS; i++) {
            all.add(exports.call(calls, withConnection(() -> Thread.sleep(hold))));
        }
        long start = System.nanoTime();
        for (int call = 1; call <= URGENT_CALLS; call++) {
            long due = start + call * hold.toNanos() / 5;
            Trial.sleepUntil(due);
            all.add(urgent.call(calls, withConnection(() -> waits.recordValue(System.nanoTime() - due))));
        }
        all.forEach(CompletableFuture::join);
        return waits;
    }

    private Runnable withConnection(Trial.Work work) {
        return Trial.orDie(() -> {
            try (Connection _ = database.connect()) {
                work.run();
            }
        });
    }
}
