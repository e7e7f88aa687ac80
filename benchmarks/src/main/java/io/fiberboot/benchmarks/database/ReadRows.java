package io.fiberboot.benchmarks.database;

import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.NeedsVariable;
import io.fiberboot.benchmarks.trial.Trial;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;

/**
 * What the boxing and reflection of the JDK's proxies would add to each row, which is why ours are generated. Two
 * processes differ by more than that, so one reader takes turns.
 */
@NeedsVariable(Service.URL)
public final class ReadRows {
    private static final int ROWS = 1_000_000;

    private record Pair(double generated, double reflective) {}

    private ReadRows() {}

    public static void main(String[] arguments) {
        Trial.runAndExit(() -> {
            Service service = new Service(Protection.GATE, false);
            Runnable trial = Trial.orDie(() -> {
                try (Connection connection = service.urgentPool.getConnection()) {
                    connection.setAutoCommit(false); // The driver fetches in parts only in a transaction.
                    fill(connection);
                    pairs(connection, Trial.warmUp().multipliedBy(3));
                    List<Pair> pairs = pairs(connection, Trial.window());
                    Metric.MILLIS.report(median(pairs.stream().mapToDouble(Pair::generated)));
                    Metric.SHARE.report(
                            median(pairs.stream().mapToDouble(pair -> 100 * (pair.reflective / pair.generated - 1))));
                }
            });
            CompletableFuture.runAsync(trial, service.urgentCaller(true)).join();
        });
    }

    private static void fill(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("""
                    create unlogged table if not exists fiber_order as
                    select x::bigint id, mod(x, 1000) shop, 'customer ' || x customer,
                        (x / 100.0)::numeric(12, 2) total, mod(x, 2) = 0 paid
                    from generate_series(1, %d) x""".formatted(ROWS));
        }
        connection.commit();
    }

    private static List<Pair> pairs(Connection connection, Duration time) throws SQLException {
        List<Pair> pairs = new ArrayList<>();
        long deadline = System.nanoTime() + time.toNanos();
        do {
            pairs.add(new Pair(
                    millisToRead(connection, UnaryOperator.identity()),
                    millisToRead(connection, ReadRows::forwardingTo)));
        } while (System.nanoTime() - deadline < 0);
        return pairs;
    }

    private static double median(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return sorted[sorted.length / 2];
    }

    private static double millisToRead(Connection connection, UnaryOperator<ResultSet> wrapper) throws SQLException {
        long start = System.nanoTime();
        try (PreparedStatement statement = connection.prepareStatement("select * from fiber_order")) {
            statement.setFetchSize(1_000);
            try (ResultSet result = statement.executeQuery()) {
                ResultSet rows = wrapper.apply(result);
                long sum = 0;
                while (rows.next()) {
                    sum += sumOfColumns(rows);
                }
                if (sum < ROWS) {
                    throw new SQLException("Rows are missing");
                }
            }
        }
        return (System.nanoTime() - start) / 1e6;
    }

    private static long sumOfColumns(ResultSet row) throws SQLException {
        return row.getLong(1)
                + row.getInt(2)
                + row.getString(3).length()
                + row.getBigDecimal(4).scale()
                + (row.getBoolean(5) ? 1 : 0);
    }

    private static ResultSet forwardingTo(ResultSet target) {
        return (ResultSet) Proxy.newProxyInstance(
                ReadRows.class.getClassLoader(),
                new Class<?>[] {ResultSet.class},
                (_, method, arguments) -> method.invoke(target, arguments));
    }
}
