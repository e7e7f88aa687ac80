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

/** What a proxy adds to each column of each row, which is the reason for generating the classes of ours. */
@NeedsVariable(Service.URL)
public final class ReadRows {
    private static final int ROWS = 1_000_000;

    /** What stands between the reader and the pool's result. */
    public enum Through {
        POOL,
        STARTER,
        JDK_PROXY
    }

    private ReadRows() {}

    /** Takes a {@link Through}. */
    public static void main(String[] arguments) {
        Through through = Through.valueOf(arguments[0]);
        Trial.runAndExit(() -> {
            Service service = new Service(Protection.GATE, false);
            Runnable trial = Trial.orDie(() -> {
                try (Connection connection =
                        (through == Through.STARTER ? service.urgentPool : service.bare).getConnection()) {
                    connection.setAutoCommit(false); // The driver fetches in parts only in a transaction.
                    fill(connection);
                    medianMillis(connection, through, Trial.warmUp());
                    Metric.MILLIS.report(medianMillis(connection, through, Trial.window()));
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

    private static double medianMillis(Connection connection, Through through, Duration time) throws SQLException {
        List<Double> millis = new ArrayList<>();
        long deadline = System.nanoTime() + time.toNanos();
        do {
            long start = System.nanoTime();
            read(connection, through);
            millis.add((System.nanoTime() - start) / 1e6);
        } while (System.nanoTime() - deadline < 0);
        return millis.stream().sorted().toList().get(millis.size() / 2);
    }

    private static void read(Connection connection, Through through) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement("select * from fiber_order")) {
            statement.setFetchSize(1_000);
            try (ResultSet result = statement.executeQuery()) {
                ResultSet rows = through == Through.JDK_PROXY ? forwardingTo(result) : result;
                long sum = 0;
                while (rows.next()) {
                    sum += sumOfColumns(rows);
                }
                if (sum < ROWS) {
                    throw new SQLException("Rows are missing");
                }
            }
        }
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
