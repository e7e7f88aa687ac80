package io.fiberboot.jdbc;

import static io.fiberboot.jdbc.Application.NEVER;
import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.proof.Database;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.h2.jdbc.JdbcConnection;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.ConnectionCallback;

/** What a cancellation does to a fiber's statements, in the server and to other callers. */
class StatementCancellationTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final String MARIADB_URL = System.getenv("FIBER_MARIADB_URL");
    private static final String ENDLESS_ROWS = "select seq from seq_1_to_9000000000000 as slow";
    private static final String SLEEP_IN_MARIADB = "select sleep(600) as slow";
    private static final String SLOW_QUERIES_IN_MARIADB =
            "select count(*) from information_schema.processlist where info like '%as slow'";

    /** {@link SqliteCancellationTest} has the database that is no server. */
    enum Server {
        POSTGRES(
                "select pg_sleep(600) as slow",
                "select count(*) from pg_stat_activity where state = 'active' and query like '%as slow'",
                "select pg_backend_pid()"),
        H2_OVER_TCP,
        H2_FILE,
        MARIADB(SLEEP_IN_MARIADB, SLOW_QUERIES_IN_MARIADB, "select connection_id()"),
        /** The same server, through MySQL's driver. */
        MYSQL(SLEEP_IN_MARIADB, SLOW_QUERIES_IN_MARIADB, "select connection_id()");

        final String slowQuery;
        final String countSlowQueries;
        final String session;

        Server() {
            this(
                    "select sum(mod(x, 7)) from system_range(1, 9000000000000) as slow",
                    "select count(*) from information_schema.sessions where executing_statement like '%as slow'",
                    "select session_id()");
        }

        Server(String slowQuery, String countSlowQueries, String session) {
            this.slowQuery = slowQuery;
            this.countSlowQueries = countSlowQueries;
            this.session = session;
        }
    }

    @TempDir
    Path folder;

    private Server server;
    private Database database;
    private Application app;

    static Stream<Server> servers() {
        return Stream.of(Server.values()).filter(StatementCancellationTest::isThere);
    }

    private static boolean isThere(Server server) {
        return switch (server) {
            case POSTGRES -> hasPostgres();
            case MARIADB, MYSQL -> MARIADB_URL != null;
            case H2_OVER_TCP, H2_FILE -> true;
        };
    }

    private static boolean hasPostgres() {
        return System.getenv("FIBER_POSTGRES_URL") != null;
    }

    @AfterEach
    void close() {
        if (app != null) {
            app.close();
        }
        if (database != null) {
            database.close();
        }
    }

    @ParameterizedTest
    @MethodSource("servers")
    void statementStopsAndItsLockIsFreeWhenTheFiberHasTerminated(Server where) throws Exception {
        start(where, 1);
        app.insert(1);
        int session = session();
        Fiber<?> fiber = app.at(
                0,
                () -> app.transaction.execute(_ -> {
                    app.jdbc.update("update fiber_item set amount = 5");
                    return runSlowQuery();
                }));
        eventually().until(() -> slowQueries() == 1);

        assertThat(fiber.cancel(true)).isTrue();

        assertThat(fiber.terminated()).succeedsWithin(PATIENCE);
        assertThat(slowQueries()).isZero();
        assertThat(app.direct.queryForObject("select amount from fiber_item for update nowait", Integer.class))
                .isZero();
        assertThat(session()).isEqualTo(session);
    }

    @Test
    void timeoutsNeverLeaveMoreQueriesInTheServerThanTheGroupAllows() throws Exception {
        start(Server.POSTGRES, 10);
        List<Fiber<?>> reports = new ArrayList<>();
        int most = 0;

        for (int call = 0; call < 60; call++) {
            reports.add(app.calls.report(this::runSlowQuery));
            most = Math.max(most, slowQueries());
            Thread.sleep(50); // The pace of the calls.
        }

        assertThat(reports).allSatisfy(report -> {
            assertThat(report.terminated()).succeedsWithin(PATIENCE);
            assertThat(report.exceptionNow()).isInstanceOf(TimeoutException.class);
        });
        assertThat(most).isBetween(1, Application.REPORTS_AT_ONCE);
        assertThat(slowQueries()).isZero();
    }

    @Test
    void fetchFromACursorStops() throws Exception {
        start(Server.POSTGRES, 1);
        int session = session();
        app.jdbc.setFetchSize(1);
        CountDownLatch firstRow = new CountDownLatch(1);
        Fiber<?> fiber = app.at(
                0,
                () -> app.transaction.execute(
                        _ -> app.jdbc.query("select pg_sleep(600 * x) from generate_series(0, 1) x", (_, _) -> {
                            firstRow.countDown();
                            return true;
                        })));
        firstRow.await();
        eventually().until(() -> sleepersInPostgres() == 1);

        fiber.cancel(true);

        assertThat(fiber.terminated()).succeedsWithin(PATIENCE);
        assertThat(sleepersInPostgres()).isZero();
        assertThat(session()).isEqualTo(session);
    }

    /** What a fiber does next with a result that has rows to come. */
    enum Sequel {
        CLOSE_RESULT,
        CLOSE_STATEMENT,
        ROLL_BACK,
        CLOSE_CONNECTION
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void streamedResultIsCancelledAndNotReadToItsEnd(Server where) throws Exception {
        start(where, 1);
        int session = session();

        for (Sequel sequel : Sequel.values()) {
            for (boolean inTransaction : List.of(true, sequel == Sequel.ROLL_BACK)) {
                List<ResultSet> results = new ArrayList<>();
                afterCancellation(
                        connection -> {
                            connection.setAutoCommit(!inTransaction);
                            return results.add(stream(connection, ENDLESS_ROWS));
                        },
                        connection -> {
                            switch (sequel) {
                                case CLOSE_RESULT -> results.getFirst().close();
                                case CLOSE_STATEMENT ->
                                    results.getFirst().getStatement().close();
                                case ROLL_BACK -> connection.rollback();
                                case CLOSE_CONNECTION -> connection.close();
                            }
                            return true;
                        });

                assertThat(slowQueries()).as("after %s", sequel).isZero();
                assertThat(session()).as("after %s", sequel).isEqualTo(session);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void waitForAStreamedRowStops(Server where) throws Exception {
        start(where, 1);
        int session = session();
        CountDownLatch lastRow = new CountDownLatch(1);
        Fiber<?> fiber = app.at(0, () -> {
            // The rows are wider than the server's buffer, so the first is sent before the third is computed.
            String query = "select repeat('x', 100000), sleep(600 * (seq = 3)) from seq_1_to_3 as slow";
            try (Connection connection = app.pool.getConnection();
                    ResultSet rows = stream(connection, query)) {
                lastRow.countDown();
                rows.next();
                return rows.next();
            }
        });
        lastRow.await();

        fiber.cancel(true);

        assertThat(fiber.terminated()).succeedsWithin(PATIENCE);
        assertThat(slowQueries()).isZero();
        assertThat(session()).isEqualTo(session);
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void requestThatComesTooLateLeavesTheNextStatementAlone(Server where) throws Exception {
        start(where, 1);

        try (Connection connection = app.pool.getConnection();
                PreparedStatement statement = connection.prepareStatement("select sleep(0.01)")) {
            Vendor vendor = Vendor.of(connection);
            assertThat(vendor.dropsLateCancel()).isTrue();
            statement.execute();

            vendor.cancel(connection, statement, false);

            ResultSet interrupted = statement.executeQuery();
            assertThat(interrupted.next()).isTrue();
            assertThat(interrupted.getBoolean(1)).isFalse();
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void connectionIsAbortedIfTheServerIgnoresTheCancel(CapturedOutput log) throws Exception {
        start(Server.POSTGRES, 1);
        int session = session();
        Fiber<?> fiber = app.at(0, () -> app.jdbc.update("""
                do $$ begin loop
                    begin loop perform pg_sleep(600); end loop; exception when query_canceled then null; end;
                end loop; end $$"""));
        try {
            eventually().until(() -> sleepersInPostgres() == 1);

            fiber.cancel(true);

            assertThat(fiber.terminated()).succeedsWithin(PATIENCE);
            assertThat(session()).isNotEqualTo(session);
            assertThat(log).contains("its connection was aborted");
        } finally {
            app.direct.queryForObject("select pg_terminate_backend(?, 30000)", Boolean.class, session);
        }
    }

    @ParameterizedTest
    @MethodSource("servers")
    void noOtherCallerNoticesCancellationsAtAnyPoint(Server where) throws Exception {
        start(where, 3);
        app.insert(0);
        AtomicInteger ids = new AtomicInteger();
        AtomicBoolean over = new AtomicBoolean();
        Callable<Boolean> step = () -> {
            app.transaction.execute(_ -> app.insert(ids.incrementAndGet()));
            app.jdbc.queryForList("select id from fiber_item order by id limit 300");
            if (where == Server.H2_OVER_TCP || where == Server.H2_FILE) {
                app.jdbc.execute("checkpoint"); // Writes to the file on this thread.
            }
            return true;
        };
        Fiber<Integer> bystander = app.at(0, () -> {
            int steps = 0;
            for (; !over.get(); steps++) {
                step.call();
            }
            return steps;
        });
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
            step.call();
        }

        over.set(true);
        assertThat(bystander.join()).isPositive();
        eventually().until(() -> app.active() == 0);
    }

    @ParameterizedTest
    @MethodSource("servers")
    void cancelledFiberRunsOnlyWhatItShields(Server where) throws Exception {
        start(where, 2);

        Throwable refusal = afterCancellation(connection -> {
            Throwable onNewConnection = catchThrowable(() -> app.insert(1));
            Throwable onOwnConnection = catchThrowable(() -> insert(connection, 2));
            ThisFiber.shielded(() -> app.insert(3) + insert(connection, 4));
            assertThat(onNewConnection).hasCauseInstanceOf(CancellationException.class);
            assertThat(Thread.currentThread().isInterrupted()).isTrue();
            return onOwnConnection;
        });

        assertThat(refusal).isInstanceOf(CancellationException.class).hasMessageContaining("ThisFiber.shielded");
        assertThat(app.direct.queryForList("select id from fiber_item", Integer.class))
                .containsExactlyInAnyOrder(3, 4);
    }

    enum Ending {
        COMMIT,
        AUTO_COMMIT_ON,
        CLOSE
    }

    @ParameterizedTest
    @EnumSource
    void transactionOfPlainJdbcDoesNotCommitAfterACancellation(Ending ending) throws Exception {
        start(hasPostgres() ? Server.POSTGRES : Server.H2_OVER_TCP, 1);
        int session = session();

        Throwable thrown = afterCancellation(
                connection -> {
                    connection.setAutoCommit(false);
                    return insert(connection, 1);
                },
                connection -> catchThrowable(() -> {
                    switch (ending) {
                        case COMMIT -> connection.commit();
                        case AUTO_COMMIT_ON -> connection.setAutoCommit(true);
                        case CLOSE -> connection.close();
                    }
                }));

        assertThat(thrown instanceof CancellationException).isEqualTo(ending != Ending.CLOSE);
        assertThat(session()).isEqualTo(session);
        assertThat(app.rows()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void workThroughTheDriversOwnConnectionDoesNotCommitEither(Ending ending) throws Exception {
        start(hasPostgres() ? Server.POSTGRES : Server.H2_OVER_TCP, 1);

        afterCancellation(
                connection -> {
                    connection.setAutoCommit(false);
                    return insert(connection.unwrap(Connection.class), 1);
                },
                connection -> {
                    if (ending == Ending.COMMIT) {
                        assertThatThrownBy(connection::commit).isInstanceOf(CancellationException.class);
                    }
                    if (ending != Ending.CLOSE) {
                        connection.setAutoCommit(true);
                    }
                    return true;
                });

        assertThat(app.rows()).isZero();
    }

    @Test
    void rollbackAfterACancellationIsAbortedIfTheServerHangs() throws Exception {
        start(Server.POSTGRES, 1);
        String session = String.valueOf(session());
        try {
            Throwable thrown = afterCancellation(
                    connection -> {
                        connection.setAutoCommit(false);
                        insert(connection, 1);
                        return signal("STOP", session);
                    },
                    connection -> catchThrowable(connection::rollback));

            assertThat(thrown).isInstanceOf(SQLException.class);
        } finally {
            signal("CONT", session);
        }
    }

    @Test
    void forcedShutdownStopsAStatement() throws Exception {
        start(Server.H2_OVER_TCP, 1);
        CompletableFuture<FiberManager> manager = new CompletableFuture<>();
        Fiber<?> fiber = app.at(0, () -> {
            manager.complete(ThisFiber.manager().orElseThrow());
            return runSlowQuery();
        });
        eventually().until(() -> slowQueries() == 1);

        manager.get().closeNow();

        assertThat(fiber.terminated()).succeedsWithin(PATIENCE);
        assertThat(slowQueries()).isZero();
    }

    @Test
    void sessionLockDoesNotOutliveARefusedUnlock() throws Exception {
        start(Server.POSTGRES, 1);

        afterCancellation(
                connection -> connection.createStatement().execute("select pg_advisory_lock(7)"),
                connection ->
                        catchThrowable(() -> connection.createStatement().execute("select pg_advisory_unlock(7)")));

        eventually().until(() -> app.direct.queryForObject("select pg_try_advisory_lock(7)", Boolean.class));
    }

    @Test
    void largeObjectIsReadFromAnH2FileWithoutClosingIt() throws Exception {
        start(Server.H2_FILE, 2);
        app.jdbc.execute("create table fiber_file (content blob)");
        byte[] content = new byte[20_000_000]; // More than H2 caches.
        new SplittableRandom(1).nextBytes(content);
        app.jdbc.update("insert into fiber_file values (?)", (Object) content);
        app.jdbc.execute("checkpoint");
        List<ResultSet> results = new ArrayList<>();

        long length = afterCancellation(
                connection -> results.add(connection.createStatement().executeQuery("select content from fiber_file"))
                        && results.getFirst().next(),
                _ -> {
                    try (InputStream stream = results.getFirst().getBlob(1).getBinaryStream()) {
                        return stream.transferTo(OutputStream.nullOutputStream());
                    } catch (IOException e) {
                        throw new SQLException(e);
                    }
                });

        assertThat(length).isEqualTo(content.length);
        assertThat(app.insert(1)).isOne();
    }

    @Test
    void connectionThatTheInterruptBrokeBehindOurBackIsReplaced() throws Exception {
        start(Server.H2_OVER_TCP, 1);

        Throwable broken = afterCancellation(connection -> catchThrowable(() -> connection
                .unwrap(JdbcConnection.class)
                .createStatement()
                .execute(server.slowQuery.replace("9000000000000", "3000000"))));

        assertThat(broken).isInstanceOf(SQLException.class);
        assertThat(app.insert(1)).isOne();
    }

    @Test
    void fiberThatWaitsInThePoolForADeadDatabaseCanBeCancelled() throws Exception {
        start(Server.H2_OVER_TCP, 1);
        database.kill();
        app.pool.getHikariPoolMXBean().softEvictConnections();
        Fiber<?> fiber = app.at(0, () -> app.insert(1));
        eventually().until(() -> app.pool.getHikariPoolMXBean().getThreadsAwaitingConnection() == 1);

        fiber.cancel(true);

        assertThat(fiber.terminated()).succeedsWithin(PATIENCE);
        assertThatThrownBy(fiber::join).isInstanceOf(CancellationException.class);
        database.restart();
        assertThat(app.insert(1)).isOne();
    }

    @Test
    void cleanUpAfterAStoppedStatementRunsInAShield() throws Exception {
        start(Server.H2_OVER_TCP, 1);
        Fiber<?> fiber = app.at(0, () -> {
            try {
                return runSlowQuery();
            } finally {
                // A cancelled fiber's statements are refused, except here.
                ThisFiber.shielded(() -> app.insert(1));
            }
        });
        eventually().until(() -> slowQueries() == 1);

        fiber.cancel(true);

        assertThat(fiber.terminated()).succeedsWithin(PATIENCE);
        assertThat(app.rows()).isOne();
    }

    private void start(Server where, int connections) throws Exception {
        assumeTrue(isThere(where), "The environment names no such server");
        server = where;
        database = switch (where) {
            case POSTGRES -> Database.open(folder);
            case H2_OVER_TCP -> Database.h2(folder);
            case H2_FILE, MARIADB, MYSQL -> null;
        };
        String url = switch (where) {
            case POSTGRES, H2_OVER_TCP -> database.url();
            case H2_FILE -> "jdbc:h2:file:" + folder.resolve("orders");
            case MARIADB -> MARIADB_URL;
            case MYSQL -> MARIADB_URL.replace("jdbc:mariadb:", "jdbc:mysql:");
        };
        app = new Application(url, connections, NEVER);
    }

    private <T> T afterCancellation(ConnectionCallback<T> action) throws Exception {
        return afterCancellation(_ -> true, action);
    }

    /** Has a fiber take a connection, use it, be cancelled, and use it again with its interrupt set. */
    private <T> T afterCancellation(ConnectionCallback<?> before, ConnectionCallback<T> after) throws Exception {
        CountDownLatch ready = new CountDownLatch(1);
        CompletableFuture<T> result = new CompletableFuture<>();
        Fiber<?> fiber = app.at(0, () -> {
            try (Connection connection = app.pool.getConnection()) {
                before.doInConnection(connection);
                ready.countDown();
                while (!Thread.currentThread().isInterrupted()) {
                    LockSupport.park();
                }
                return result.complete(after.doInConnection(connection));
            } catch (Throwable failure) {
                return result.completeExceptionally(failure);
            }
        });
        ready.await();
        assertThat(fiber.cancel(true)).isTrue();
        assertThat(fiber.terminated()).succeedsWithin(PATIENCE);
        return result.get();
    }

    private static int insert(Connection connection, int id) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return statement.executeUpdate("insert into fiber_item (id) values (" + id + ")");
        }
    }

    /** Returns a result on its first row. Each driver has its own way to be told not to read all rows at once. */
    private ResultSet stream(Connection connection, String query) throws SQLException {
        Statement statement = connection.createStatement();
        statement.setFetchSize(server == Server.MYSQL ? Integer.MIN_VALUE : 1);
        ResultSet rows = statement.executeQuery(query);
        assertThat(rows.next()).isTrue();
        return rows;
    }

    private static int signal(String name, String process) throws SQLException {
        try {
            return new ProcessBuilder("sh", "-c", "kill -" + name + " " + process)
                    .start()
                    .onExit()
                    .join()
                    .exitValue();
        } catch (IOException e) {
            throw new SQLException(e);
        }
    }

    private Object runSlowQuery() {
        return app.jdbc.queryForList(server.slowQuery);
    }

    private int slowQueries() {
        return app.direct.queryForObject(server.countSlowQueries, Integer.class);
    }

    private int sleepersInPostgres() {
        return app.direct.queryForObject(
                "select count(*) from pg_stat_activity where wait_event = 'PgSleep'", Integer.class);
    }

    private int session() {
        return app.jdbc.queryForObject(server.session, Integer.class);
    }
}
