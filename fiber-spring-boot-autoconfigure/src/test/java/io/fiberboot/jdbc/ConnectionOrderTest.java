package io.fiberboot.jdbc;

import static io.fiberboot.jdbc.Application.NEVER;
import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.support.RequestThreads;
import io.fiberboot.proof.Database;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who gets a connection of a real pool on the {@link Database}, and who does not wait for ever. */
class ConnectionOrderTest {
    private static final Duration SHORT = Duration.ofMillis(500);

    private final CountDownLatch finish = new CountDownLatch(1);
    private final List<String> served = new CopyOnWriteArrayList<>();
    private Database database;
    private Application app;

    @BeforeEach
    void openDatabase(@TempDir Path folder) throws Exception {
        database = Database.open(folder);
    }

    @AfterEach
    void close() {
        finish.countDown();
        app.close();
        database.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {-10, 0})
    void acceptedExportsOutlastThePoolsTimeout(int priority) {
        start(5, Duration.ofSeconds(1));

        joinAll(spawn(400, priority, id -> () -> {
            try (Connection connection = app.pool.getConnection()) {
                Thread.sleep(40);
                return connection.createStatement().executeUpdate("insert into fiber_item (id) values (" + id + ")");
            }
        }));

        assertThat(app.rows()).isEqualTo(400);
    }

    @Test
    void waitersGoByPriorityAndAPromotedOneMoves() throws Exception {
        start(1, NEVER);
        Connection held = app.pool.getConnection();
        List<Future<?>> all = new ArrayList<>();
        all.add(enqueue("export", -10));
        Fiber<?> promoted = enqueue("promoted", -10);
        all.add(promoted);
        all.add(enqueue("default", 0));
        all.add(onThread(() -> note("thread")));
        app.awaitWaiting(4);
        all.add(onThread(() -> {
            FiberContext.active().properties().setPriority(7);
            return note("urgent thread");
        }));
        app.awaitWaiting(5);
        all.add(enqueue("quote", 10));

        promoted.promote(5);
        held.close();

        for (Future<?> one : all) {
            one.get();
        }
        assertThat(served).containsExactly("quote", "urgent thread", "promoted", "default", "thread", "export");
    }

    @Test
    void backgroundLeavesAConnectionToFibersAndThreads() {
        start(4, NEVER);
        List<Fiber<Boolean>> exports = spawn(20, -10, _ -> this::holdUntilFinish);
        app.awaitWaiting(17);

        assertThat(app.at(10, () -> app.insert(1)).join()).isOne();
        assertThat(app.insert(2)).isOne();

        finish.countDown();
        joinAll(exports);
    }

    @Test
    void unrelatedRequestGetsTheLastConnectionBesideNineThatWaitForARow() throws Exception {
        start(10, NEVER);
        app.insert(1);
        List<Fiber<Integer>> blocked;
        try (Connection locker = app.direct.getDataSource().getConnection()) {
            locker.setAutoCommit(false);
            locker.createStatement().execute("update fiber_item set amount = 1");
            blocked = spawn(
                    9,
                    0,
                    _ -> asRequest(() -> app.transaction.execute(_ -> {
                        app.jdbc.execute("set lock_timeout = 600000");
                        return app.jdbc.update("update fiber_item set amount = amount + 1");
                    })));
            eventually().until(() -> app.active() == 9);

            assertThat(app.at(0, asRequest(() -> app.insert(2))).get()).isOne();
            assertThat(blocked).noneMatch(Fiber::isDone);
            locker.commit();
        }
        joinAll(blocked);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void requestGetsThePoolsTimeoutThoughThePoolServesOthers(boolean throughACall) {
        start(2, SHORT);
        // Those who come first keep both connections busy for ever, and a sixteenth does not reach the end of the line.
        List<Fiber<Boolean>> busy = spawn(4, 10, _ -> this::queryUntilFinish);
        List<Fiber<Boolean>> accepted = spawn(2_000, 0, _ -> () -> note("accepted"));
        eventually().until(() -> app.gauge("fiber.jdbc.waiting") > 1_900);
        Callable<Boolean> query = () -> note("request");

        Fiber<Boolean> request =
                app.at(0, asRequest(throughACall ? () -> app.at(0, query).join() : query));

        assertThatThrownBy(request::get)
                .rootCause()
                .isExactlyInstanceOf(SQLTransientConnectionException.class)
                .hasMessageContaining("request timed out");
        finish.countDown();
        joinAll(busy);
        joinAll(accepted);
        assertThat(app.at(0, asRequest(query)).join()).isTrue();
    }

    @Test
    void threadsAndFibersTakeTurnsInOrderOfArrival() throws Exception {
        start(1, NEVER);
        List<Future<?>> all = new ArrayList<>();
        try (Connection _ = app.pool.getConnection()) {
            for (int pair = 1; pair <= 3; pair++) {
                all.add(enqueue("fiber", 0));
                all.add(onThread(() -> note("thread")));
                app.awaitWaiting(2 * pair);
            }
        }
        for (Future<?> one : all) {
            one.get();
        }

        assertThat(served).containsExactly("fiber", "thread", "fiber", "thread", "fiber", "thread");
    }

    @Test
    void suspendedPoolKeepsEveryKindOfCallerWaitingPastItsTimeout() throws Exception {
        start(1, SHORT);
        app.at(0, () -> app.insert(0)).join();
        app.pool.getHikariPoolMXBean().suspendPool();
        List<Future<Boolean>> all = new ArrayList<>(spawn(2, 0, _ -> () -> note("call")));
        all.add(app.at(0, asRequest(() -> note("request"))));
        all.add(app.at(0, asRequest(() -> app.at(0, () -> note("joined")).join())));
        all.add(onThread(() -> note("thread")));

        eventually().during(SHORT.multipliedBy(3)).until(() -> app.gauge("fiber.jdbc.waiting") == 4);
        app.pool.getHikariPoolMXBean().resumePool();

        for (Future<Boolean> one : all) {
            assertThat(one.get()).isTrue();
        }
    }

    @Test
    void firstBurstOfRequiresNewCostsOneCallAndNoTimeout() throws Exception {
        start(4, NEVER);
        CyclicBarrier allHold = new CyclicBarrier(4);
        List<Fiber<Integer>> burst = spawn(4, 0, id -> () -> {
            try (Connection _ = app.pool.getConnection()) {
                allHold.await();
                return app.insert(id);
            }
        });

        eventually().until(() -> burst.stream().allMatch(Fiber::isDone));
        assertThat(burst)
                .filteredOn(Fiber::isCompletedExceptionally)
                .singleElement()
                .satisfies(
                        victim -> assertThat(victim.exceptionNow()).rootCause().hasMessageContaining("REQUIRES_NEW"));
    }

    @Test
    void holderInheritsFromTheHighestWaiterForAsLongAsThatWaits() {
        start(1, NEVER);
        Fiber<Boolean> holder = app.at(-10, this::holdUntilFinish);
        eventually().until(() -> app.active() == 1);

        enqueue("low", 3);
        Fiber<?> high = enqueue("high", 9);
        eventually().until(() -> holder.properties().getEffectivePriority() == 9);
        high.cancel(true);
        high.terminated().join();
        assertThat(holder.properties().getEffectivePriority()).isEqualTo(3);

        finish.countDown();
        holder.join();
        assertThat(holder.properties().getEffectivePriority()).isEqualTo(-10);
    }

    @Test
    void threadKeepsThePoolsTimeoutAndItsException() throws Exception {
        start(1, SHORT);
        app.at(0, this::holdUntilFinish);
        eventually().until(() -> app.active() == 1);

        assertThatThrownBy(app.pool::getConnection)
                .isExactlyInstanceOf(SQLTransientConnectionException.class)
                .hasMessageStartingWith(app.pool.getPoolName() + " - Connection is not available, request timed out");
        assertThat(app.gauge("fiber.jdbc.waiting")).isZero();
    }

    @Test
    void interruptedThreadLeavesAsItWouldThePool() {
        start(1, NEVER);
        app.at(0, this::holdUntilFinish);
        eventually().until(() -> app.active() == 1);

        Thread.currentThread().interrupt();
        assertThatThrownBy(app.pool::getConnection).hasCauseInstanceOf(InterruptedException.class);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(app.gauge("fiber.jdbc.waiting")).isZero();
    }

    @Test
    void withoutFibersCallersWaitInThePoolItself() throws Exception {
        start(1, NEVER);
        Future<Boolean> waiter;
        try (Connection _ = app.pool.getConnection()) {
            waiter = onThread(() -> {
                note("thread");
                return Caller.contextIfAny() == null;
            });
            eventually().until(() -> app.pool.getHikariPoolMXBean().getThreadsAwaitingConnection() == 1);
        }
        assertThat(waiter.get()).as("no context was left on the thread").isTrue();
    }

    @Test
    void resizedPoolLetsMoreInAndThenFewer() {
        start(3, NEVER);
        CountDownLatch firstWave = new CountDownLatch(1);
        spawn(5, -10, _ -> () -> holdUntil(firstWave));
        app.awaitWaiting(3);

        app.pool.getHikariConfigMXBean().setMaximumPoolSize(6);
        eventually().until(() -> app.active() == 5);

        app.pool.setMaximumPoolSize(2);
        spawn(4, -10, _ -> this::holdUntilFinish);
        firstWave.countDown();
        app.awaitWaiting(3);
        eventually().until(() -> app.active() == 1);
    }

    @Test
    void requiresNewSurvivesAFloodOfBackgroundWork() {
        start(4, NEVER);

        joinAll(spawn(200, -10, id -> () -> insertTwice(id)));

        assertThat(app.rows()).isEqualTo(400);
    }

    @Test
    void requiresNewSurvivesAFloodOfEveryPriorityOnceItHasBeenSeen() {
        start(4, NEVER);
        app.at(0, () -> insertTwice(1000)).join();

        joinAll(IntStream.range(0, 150)
                .mapToObj(id -> app.at(10 * (id % 3 - 1), () -> insertTwice(id)))
                .toList());

        assertThat(app.rows()).isEqualTo(302);
    }

    @Test
    void childOfAHolderPassesTheFlood() {
        start(3, NEVER);

        joinAll(spawn(
                40,
                -10,
                id -> () -> app.transaction.execute(
                        _ -> app.at(-10, () -> app.insert(id)).join())));

        assertThat(app.rows()).isEqualTo(40);
    }

    @Test
    void childWithATimeoutMayUseTheReserveToo() {
        start(2, NEVER);

        joinAll(spawn(
                1,
                -10,
                id -> () -> app.transaction.execute(_ -> app.at(-10, () -> app.insert(id))
                        .orTimeout(1, TimeUnit.HOURS)
                        .join())));

        assertThat(app.rows()).isOne();
    }

    @Test
    void childOfAPlainThreadThatHoldsAConnectionPassesTheFlood() throws Exception {
        start(4, NEVER);
        try (Connection _ = app.pool.getConnection()) {
            spawn(10, -10, _ -> this::holdUntilFinish);
            app.awaitWaiting(8);

            assertThat(app.at(-10, () -> app.insert(1)).get()).isOne();
        }
    }

    @Test
    void floodOfThreeLevelsFinishesOnceTheyHaveBeenSeen() {
        start(5, NEVER);
        IntFunction<Callable<Integer>> thrice = id -> () -> app.transaction.execute(_ -> app.insert(id)
                + app.newTransaction.execute(
                        _ -> app.insert(1000 + id) + app.newTransaction.execute(_ -> app.insert(2000 + id))));
        app.at(0, thrice.apply(500)).join();

        joinAll(IntStream.range(0, 90)
                .mapToObj(id -> app.at(10 * (id % 3 - 1), thrice.apply(id)))
                .toList());

        assertThat(app.rows()).isEqualTo(273);
    }

    @Test
    void childThatAThreadAwaitsUnseenGetsWhatIsSetAside() throws Exception {
        start(2, NEVER);
        app.at(0, () -> insertTwice(1)).join();

        try (Connection _ = app.pool.getConnection()) {
            // Sooner than the gate would forget the nested call.
            assertThat(CompletableFuture.allOf(app.at(0, () -> app.insert(2)))).succeedsWithin(Duration.ofSeconds(45));
        }
    }

    @Test
    void childThatAHolderAwaitsUnseenGetsTheReserveInTheEnd() {
        start(2, SHORT);

        app.at(
                        -10,
                        () -> app.transaction.execute(_ -> CompletableFuture.allOf(
                                        app.at(-10, () -> app.insert(1)), app.at(-10, () -> app.insert(2)))
                                .join()))
                .join();

        assertThat(app.rows()).isEqualTo(2);
    }

    @Test
    void poolOfOneServesBackgroundWorkAndNamesRequiresNew() {
        start(1, Duration.ofSeconds(1));
        joinAll(spawn(50, -10, id -> () -> app.insert(id)));

        assertThatThrownBy(app.at(0, () -> insertTwice(100))::join)
                .rootCause()
                .isInstanceOf(SQLTransientConnectionException.class)
                .hasMessageContaining("REQUIRES_NEW");

        assertThat(app.at(-10, () -> app.insert(50)).join()).isOne();
        assertThat(app.rows()).isEqualTo(51);
    }

    @Test
    void leakedConnectionsShrinkThePoolUntilTheErrorNamesTheLeak() {
        start(2, SHORT);
        app.at(-10, app.pool::getConnection).join();

        joinAll(spawn(20, -10, id -> () -> app.insert(id)));
        app.at(-10, app.pool::getConnection).join();

        assertThatThrownBy(app.at(-10, () -> app.insert(20))::join)
                .rootCause()
                .isInstanceOf(SQLTransientConnectionException.class)
                .hasMessageContaining("has ended without closing it: 2 (Calls.at, Calls.at)");
    }

    @Test
    void stallBehindARequestThatHasLeftItsThreadNamesOpenInView() throws Exception {
        start(1, SHORT);
        try (ExecutorService server = Executors.newSingleThreadExecutor();
                Connection _ = server.submit(() -> app.pool.getConnection()).get()) {
            assertThatThrownBy(app.at(10, () -> app.insert(1))::join)
                    .rootCause()
                    .hasMessageContaining("spring.jpa.open-in-view");
        }
    }

    @Test
    void connectionMayBeClosedTwiceByAnotherThreadOrThroughItsResults() throws Exception {
        start(1, NEVER);
        Connection first = app.at(0, app.pool::getConnection).join();
        Fiber<Connection> second = app.at(0, app.pool::getConnection);
        app.awaitWaiting(1);
        Fiber<?> third = enqueue("third", 0);

        first.close();
        first.close();
        ResultSet rows = second.join().createStatement().executeQuery("select 1");
        assertThat(app.gauge("fiber.jdbc.waiting")).isOne();
        assertThat(rows.getStatement().getConnection()).isSameAs(second.join());
        rows.getStatement().getConnection().close();

        third.join();
    }

    @Test
    void evictedConnectionFreesItsPlaceWithoutAClose() throws Exception {
        start(1, NEVER);
        Connection connection = app.pool.getConnection();
        Connection physical = connection.unwrap(Connection.class);
        Fiber<?> waiter = enqueue("waiter", 0);

        app.pool.evictConnection(connection);

        waiter.join();
        eventually().until(physical::isClosed);
    }

    @Test
    void waitersFailWithTheDriversErrorWhileTheDatabaseIsDown() throws Exception {
        start(2, SHORT);
        database.kill();
        try {
            app.pool.getHikariPoolMXBean().softEvictConnections();
            // H2's driver tries for longer than the timeout, and until it gives up the pool knows no cause.
            eventually().until(() -> catchThrowable(app.pool::getConnection).getCause() != null);

            List<Fiber<Boolean>> exports = spawn(300, -10, _ -> () -> note("export"));

            assertThat(exports)
                    .allSatisfy(export ->
                            assertThatThrownBy(export::join).hasCauseInstanceOf(SQLTransientConnectionException.class));
            assertThat(exports.getLast().exceptionNow()).hasCauseInstanceOf(SQLException.class);
        } finally {
            database.restart();
        }
        eventually().ignoreExceptions().until(() -> app.insert(10) == 1);
        joinAll(spawn(10, -10, id -> () -> app.insert(id)));
    }

    private void start(int connections, Duration timeout) {
        app = new Application(database.url(), connections, timeout);
        // The pool's start counts as use.
        eventually().until(() -> app.gauge("fiber.jdbc.reserve") <= 1);
    }

    private <T> List<Fiber<T>> spawn(int count, int priority, IntFunction<Callable<T>> body) {
        return IntStream.range(0, count)
                .mapToObj(id -> app.at(priority, body.apply(id)))
                .toList();
    }

    private static void joinAll(List<? extends Fiber<?>> fibers) {
        // Unlike join, this can be ended by the test's timeout.
        assertThat(CompletableFuture.allOf(fibers.toArray(CompletableFuture<?>[]::new)))
                .succeedsWithin(Duration.ofSeconds(60));
    }

    private Fiber<?> enqueue(String name, int priority) {
        int before = app.gauge("fiber.jdbc.waiting");
        Fiber<?> fiber = app.at(priority, () -> note(name));
        app.awaitWaiting(before + 1);
        return fiber;
    }

    private static <T> Future<T> onThread(Callable<T> body) {
        FutureTask<T> task = new FutureTask<>(body);
        Thread.ofPlatform().daemon().start(task);
        return task;
    }

    private boolean note(String name) throws SQLException {
        try (Connection _ = app.pool.getConnection()) {
            return served.add(name);
        }
    }

    private static <T> Callable<T> asRequest(Callable<T> body) {
        return () -> {
            RequestThreads.enter();
            try {
                return body.call();
            } finally {
                RequestThreads.leave();
            }
        };
    }

    private boolean queryUntilFinish() throws Exception {
        for (boolean finished = false; !finished; ) {
            try (Connection _ = app.pool.getConnection()) {
                finished = finish.await(20, TimeUnit.MILLISECONDS);
            }
        }
        return true;
    }

    private boolean holdUntilFinish() throws Exception {
        return holdUntil(finish);
    }

    private boolean holdUntil(CountDownLatch latch) throws Exception {
        try (Connection _ = app.pool.getConnection()) {
            latch.await();
            return true;
        }
    }

    private int insertTwice(int id) {
        return app.transaction.execute(_ -> app.insert(id) + app.newTransaction.execute(_ -> app.insert(-1 - id)));
    }
}
