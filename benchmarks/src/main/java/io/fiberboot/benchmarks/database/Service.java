package io.fiberboot.benchmarks.database;

import com.zaxxer.hikari.HikariDataSource;
import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.autoconfigure.FiberAutoConfiguration;
import io.fiberboot.autoconfigure.FiberJdbcAutoConfiguration;
import io.fiberboot.benchmarks.trial.Trial;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.IntSupplier;
import java.util.function.LongConsumer;
import javax.sql.DataSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** An application with full pools on PostgreSQL, and the loads that the trials put on it. It lasts as the process does. */
public final class Service {
    /** HikariCP's default. */
    public static final int CONNECTIONS = 10;

    /** The best size by hand: one more protects nothing, and one fewer gives 80% of the throughput. */
    public static final int BULK_CONNECTIONS = CONNECTIONS - 1;

    public static final int BULK_CALLS = 100;

    static final String URL = "FIBER_POSTGRES_URL";

    private static final int REQUEST_THREADS = 16;

    static class Calls {
        @FiberAsync(priority = 10)
        public void urgent(Runnable body) {
            body.run();
        }

        @FiberAsync(priority = -10)
        public void bulk(Runnable body) {
            body.run();
        }

        @FiberAsync(priority = -10, group = "exports")
        public void bulkInGroup(Runnable body) {
            body.run();
        }
    }

    /** Hears of each bulk call when it began to hold its connection, and when it let go. */
    interface BulkListener {
        void held(long from, long to);
    }

    /** The pool of urgent queries as it is behind its bean. */
    final HikariDataSource bare;

    final DataSource urgentPool;
    final MeterRegistry meters = new SimpleMeterRegistry();

    private final DataSource bulkPool;
    private final Calls calls;
    private final Executor bulkCalls;
    private final ThreadPoolExecutor requestThreads =
            (ThreadPoolExecutor) Executors.newFixedThreadPool(REQUEST_THREADS);
    private final SplittableRandom arrivals = new SplittableRandom(1);

    Service(Protection protection, boolean withMeters) throws SQLException, InterruptedException {
        boolean split = protection == Protection.TWO_POOLS;
        bare = fullPool(split ? CONNECTIONS - BULK_CONNECTIONS : CONNECTIONS);
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        context.getEnvironment()
                .getPropertySources()
                .addFirst(new MapPropertySource(
                        "trial",
                        Map.of(
                                "fiber.schedulers.default.threads",
                                Trial.threads(),
                                "fiber.schedulers.default.groups.exports.max-concurrency",
                                BULK_CONNECTIONS)));
        context.registerBean(HikariDataSource.class, () -> bare);
        if (withMeters) {
            context.registerBean(MeterRegistry.class, () -> meters);
        }
        context.register(Calls.class, FiberAutoConfiguration.class);
        if (protection == Protection.GATE) {
            context.register(FiberJdbcAutoConfiguration.class);
        }
        context.refresh();
        urgentPool = context.getBean(DataSource.class);
        bulkPool = split ? fullPool(BULK_CONNECTIONS) : urgentPool;
        calls = context.getBean(Calls.class);
        bulkCalls = protection == Protection.GROUP ? calls::bulkInGroup : calls::bulk;
        requestThreads.prestartAllCoreThreads();
        try (Connection connection = bare.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("create table if not exists fiber_price (id int primary key, cents int)");
            statement.execute(
                    "insert into fiber_price select x, x from generate_series(1, 100) x on conflict do nothing");
        }
    }

    private static HikariDataSource fullPool(int connections) throws SQLException, InterruptedException {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(System.getenv(URL));
        pool.setMaximumPoolSize(connections);
        pool.getConnection().close();
        while (pool.getHikariPoolMXBean().getIdleConnections() < connections) {
            Thread.sleep(10);
        }
        return pool;
    }

    static void lookUp(DataSource pool) throws SQLException {
        try (Connection connection = pool.getConnection();
                PreparedStatement statement =
                        connection.prepareStatement("select cents from fiber_price where id = ?")) {
            statement.setInt(1, 42);
            try (ResultSet row = statement.executeQuery()) {
                if (!row.next() || row.getInt(1) != 42) {
                    throw new SQLException("The price is wrong");
                }
            }
        }
    }

    /** Runs a statement that takes about so long, and returns when it got its connection. */
    static long sleepInServer(DataSource pool, int millis) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            long from = System.nanoTime();
            try (PreparedStatement statement = connection.prepareStatement("select pg_sleep(?)")) {
                statement.setDouble(1, millis / 1e3);
                statement.execute();
            }
            return from;
        }
    }

    Executor urgentCaller(boolean onFiber) {
        return onFiber ? calls::urgent : requestThreads;
    }

    /** Keeps a constant number of bulk calls under way from now on. */
    void flood(IntSupplier holdMillis, BulkListener listener) {
        for (int call = 0; call < BULK_CALLS; call++) {
            submitBulk(holdMillis, listener);
        }
    }

    private void submitBulk(IntSupplier holdMillis, BulkListener listener) {
        bulkCalls.execute(Trial.orDie(() -> {
            long from = sleepInServer(bulkPool, holdMillis.getAsInt());
            listener.held(from, System.nanoTime());
            submitBulk(holdMillis, listener);
        }));
    }

    /** Makes calls at random times, however slow the answers, reports each one's latency, and waits for the last. */
    void callAtRandom(Callers callers, int rate, Duration time, Trial.Work query, LongConsumer latencies)
            throws InterruptedException {
        Semaphore answered = new Semaphore(0);
        long start = System.nanoTime();
        int made = 0;
        for (double at = arrivals.nextExponential() / rate;
                at < (double) time.toNanos() / 1e9;
                at += arrivals.nextExponential() / rate) {
            long due = start + (long) (at * 1e9);
            Trial.sleepUntil(due);
            urgentCaller(callers.isOnFiber(made++)).execute(Trial.orDie(() -> {
                query.run();
                latencies.accept(System.nanoTime() - due);
                answered.release();
            }));
        }
        Trial.sleepUntil(start + time.toNanos());
        answered.acquire(made);
    }
}
