package io.fiberboot.benchmarks.database;

import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.NeedsVariable;
import io.fiberboot.benchmarks.trial.Trial;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToDoubleFunction;
import javax.sql.DataSource;

/**
 * What the database support adds to an uncontended query. Two processes differ by more than that, so one caller takes
 * turns between the bean and the pool behind it.
 */
@NeedsVariable(Service.URL)
public final class Overhead {
    public static final int BLOCK = 50;

    private record Pair(double bare, double ours) {}

    private Overhead() {}

    /** Takes the {@link Callers}, and whether there is a meter registry. */
    public static void main(String[] arguments) {
        Trial.runAndExit(() -> {
            Service service = new Service(Protection.GATE, Boolean.parseBoolean(arguments[1]));
            rehearse(service);
            Runnable trial = Trial.orDie(() -> {
                pairs(service, Trial.warmUp().multipliedBy(3));
                List<Pair> pairs = pairs(service, Trial.window());
                Metric.NANOS.report(median(pairs, Pair::bare));
                Metric.SHARE.report(median(pairs, pair -> 100 * (pair.ours / pair.bare - 1)));
            });
            CompletableFuture.runAsync(trial, service.urgentCaller(Callers.valueOf(arguments[0]) == Callers.FIBERS))
                    .join();
        });
    }

    /** Has the code compiled for fibers and threads alike, as it would be in a service. */
    private static void rehearse(Service service) {
        long deadline = System.nanoTime() + Trial.warmUp().toNanos();
        for (long call = 0; System.nanoTime() - deadline < 0; call++) {
            CompletableFuture.runAsync(
                            Trial.orDie(() -> Service.lookUp(service.urgentPool)),
                            service.urgentCaller(Callers.BOTH.isOnFiber(call)))
                    .join();
        }
    }

    private static List<Pair> pairs(Service service, Duration time) throws SQLException {
        List<Pair> pairs = new ArrayList<>();
        long deadline = System.nanoTime() + time.toNanos();
        while (System.nanoTime() - deadline < 0) {
            pairs.add(new Pair(nanosPerQuery(service.bare), nanosPerQuery(service.urgentPool)));
        }
        return pairs;
    }

    private static double nanosPerQuery(DataSource pool) throws SQLException {
        long start = System.nanoTime();
        for (int call = 0; call < BLOCK; call++) {
            Service.lookUp(pool);
        }
        return (double) (System.nanoTime() - start) / BLOCK;
    }

    private static double median(List<Pair> pairs, ToDoubleFunction<Pair> value) {
        return pairs.stream().mapToDouble(value).sorted().toArray()[pairs.size() / 2];
    }
}
