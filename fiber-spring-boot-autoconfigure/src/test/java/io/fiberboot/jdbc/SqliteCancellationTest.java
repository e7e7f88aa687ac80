package io.fiberboot.jdbc;

import static io.fiberboot.jdbc.Application.NEVER;
import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.ThisFiber;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.sqlite.Function;
import org.sqlite.SQLiteConnection;

/** No cancellation costs SQLite its connection, which in memory is the whole database. */
class SqliteCancellationTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final String NUMBERS = "with recursive n(x) as (select begun() union all select x + 1 from n) ";
    private static final String SLOW_READ = NUMBERS + "select max(x) from n";
    private static final String SLOW_WRITE = NUMBERS + "update fiber_item set amount = (select max(x) from n)";
    private static final String SLOW_SECOND_ROW = NUMBERS + "select x from n where x = 1 or x < 0";

    enum Storage {
        FILE,
        MEMORY
    }

    @TempDir
    Path folder;

    private final CountDownLatch begun = new CountDownLatch(1);
    private Application app;
    private SQLiteConnection first;

    @AfterEach
    void connectionHasBeenKept() throws SQLException {
        try (Application _ = app) {
            assertThat(driversConnection()).isSameAs(first);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {SLOW_READ, SLOW_WRITE, SLOW_SECOND_ROW})
    void statementStops(String sql) throws Exception {
        start(Storage.MEMORY);

        cancelOnceBegun(() -> run(sql));

        assertThat(rows()).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void stoppedWriteRollsBackItsTransactionAndLeavesTheNextOneWhole(Storage storage) throws Exception {
        start(storage);

        cancelOnceBegun(() -> app.transaction.execute(_ -> app.insert(1) + run(SLOW_WRITE)));

        app.transaction.executeWithoutResult(status -> {
            app.insert(2);
            status.setRollbackOnly();
        });
        assertThat(rows()).isOne();
    }

    @Test
    void whatPlainJdbcLeavesOpenIsRolledBack() throws Exception {
        start(Storage.MEMORY);

        cancelOnceBegun(() -> {
            try (Connection connection = app.pool.getConnection()) {
                connection.setAutoCommit(false);
                connection.createStatement().execute("insert into fiber_item (id) values (1)");
                connection.createStatement().executeQuery("select id from fiber_item");
                return connection.createStatement().execute(SLOW_WRITE);
            }
        });

        assertThat(rows()).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void transactionThatSqlHasBegunDoesNotOutliveItsRefusedCommit(Storage storage) throws Exception {
        start(storage);

        Fiber<?> fiber = app.at(0, () -> {
            try (Connection connection = app.pool.getConnection();
                    Statement statement = connection.createStatement()) {
                statement.execute("begin immediate");
                statement.execute("insert into fiber_item (id) values (1)");
                ThisFiber.current().orElseThrow().cancel(true);
                return statement.execute("commit");
            }
        });

        assertThat(fiber.terminated()).succeedsWithin(PATIENCE);
        assertThat(rows()).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void nextCallerNoticesNoCancellationAtAnyPoint(Storage storage) throws Exception {
        start(storage);
        AtomicInteger ids = new AtomicInteger();
        Callable<Boolean> step = () -> {
            app.transaction.execute(_ -> app.insert(ids.incrementAndGet()) + app.insert(-ids.get()));
            return app.jdbc.queryForObject("select sum(id) from fiber_item", Long.class) == 0;
        };
        SplittableRandom random = new SplittableRandom(1);

        for (int round = 0; round < 150; round++) {
            CountDownLatch started = new CountDownLatch(1);
            Fiber<?> victim = app.at(0, () -> {
                started.countDown();
                while (true) {
                    step.call();
                }
            });
            started.await();
            LockSupport.parkNanos(random.nextLong(3_000_000));
            victim.cancel(true);
            assertThat(victim.terminated()).succeedsWithin(PATIENCE);
            assertThat(step.call()).as("each transaction is whole").isTrue();
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void logDoesNotClaimAnAbortThatDidNothing(CapturedOutput log) throws Exception {
        start(Storage.MEMORY);
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        define("stuck", released::join);
        Fiber<?> fiber = app.at(0, () -> run("select begun(), stuck()"));
        try {
            begun.await();

            fiber.cancel(true);

            eventually().until(() -> log.getAll().contains("does not abort connections, so the call goes on"));
        } finally {
            released.complete(true);
        }
        assertThat(fiber.terminated()).succeedsWithin(PATIENCE);
        assertThat(log).doesNotContain("was aborted");
    }

    /** Leaves one row in the table. */
    private void start(Storage storage) throws SQLException {
        if (storage == Storage.FILE) {
            app = new Application("jdbc:sqlite:" + folder.resolve("orders") + "?synchronous=off", 1, NEVER);
        } else {
            app = new Application("jdbc:sqlite::memory:", 1, NEVER);
            app.jdbc.execute(Application.CREATE_TABLE);
        }
        app.insert(0);
        first = driversConnection();
        define("begun", begun::countDown);
    }

    /** Adds a function to SQL that runs the body and returns 1. */
    private void define(String name, Runnable body) throws SQLException {
        Function.create(first, name, new Function() {
            @Override
            protected void xFunc() throws SQLException {
                body.run();
                result(1);
            }
        });
    }

    private void cancelOnceBegun(Callable<?> body) throws InterruptedException {
        Fiber<?> fiber = app.at(0, body);
        begun.await();
        assertThat(fiber.cancel(true)).isTrue();
        assertThat(fiber.terminated()).succeedsWithin(PATIENCE);
    }

    private int run(String sql) {
        return sql.equals(SLOW_WRITE)
                ? app.jdbc.update(sql)
                : app.jdbc.queryForList(sql).size();
    }

    private int rows() {
        return app.jdbc.queryForObject("select count(*) from fiber_item", Integer.class);
    }

    private SQLiteConnection driversConnection() throws SQLException {
        try (Connection connection = app.pool.getConnection()) {
            return connection.unwrap(SQLiteConnection.class);
        }
    }
}
