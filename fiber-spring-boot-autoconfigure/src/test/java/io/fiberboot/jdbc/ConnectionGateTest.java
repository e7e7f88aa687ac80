package io.fiberboot.jdbc;

import static io.fiberboot.testing.Managers.eventually;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.carrier.ModelCarriers;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Route;
import io.fiberboot.internal.concurrent.TenantWeights;
import io.fiberboot.internal.gate.Gate;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The gate's rules, on a clock that the test moves. */
class ConnectionGateTest {
    private static final long TIMEOUT = SECONDS.toNanos(30);

    private static Connection connection;

    private final ModelCarriers model = new ModelCarriers();
    private int poolSize = 10;
    private long now;

    /** Stands for another thread, as the gate asks for the pool's size in the middle of its decisions. */
    private Runnable meanwhile = () -> {};

    private boolean suspended;

    private final PoolState pool = new PoolState() {
        @Override
        public int size() {
            meanwhile.run();
            return poolSize;
        }

        @Override
        public long timeoutNanos() {
            return TIMEOUT;
        }

        @Override
        public boolean isSuspended() {
            return suspended;
        }
    };
    private final ConnectionGate connections = new ConnectionGate(pool, () -> now);
    private final Gate<Claim> gate = connections.gate;

    @BeforeAll
    static void connect() throws SQLException {
        connection = DriverManager.getConnection("jdbc:h2:mem:");
    }

    @AfterAll
    static void disconnect() throws SQLException {
        connection.close();
    }

    @Test
    void reserveFollowsATenfoldLoadWithinASecondAndGivesWayAgain() {
        poolSize = 30;
        useAShareOf(1, 0.2, 3);
        assertThat(connections.reserve()).isOne();
        useAShareOf(4, 0.5, 1);
        assertThat(connections.reserve()).isBetween(4, 5);
        useAShareOf(1, 0.2, 2);
        assertThat(connections.reserve()).isOne();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4, 10})
    void priorityZeroMayUseEveryConnection(int size) {
        poolSize = size;
        fibers(20, 0);

        assertThat(gate.holders()).hasSize(size);
    }

    @ParameterizedTest
    @CsvSource({"1,0,0", "2,0,1", "4,1,1", "10,0,1", "10,5,2", "100,50,11", "50,30,9"})
    void backgroundLeavesAtMostAFifthIdleHoweverLongOthersHoldTheirs(int size, int blocked, int idle) {
        poolSize = size;
        fibers(blocked, 0).forEach(claim -> claim.executing = true);
        pass(10 * TIMEOUT);
        fibers(200, -10);

        assertThat(size - gate.holders().size()).isEqualTo(idle).isLessThanOrEqualTo(Math.max(1, size / 5));
    }

    @Test
    void backgroundThatWaitsInTheServerForAnIdleHolderLetsAnotherUseTheReserve() {
        fiber(0);
        pass(SECONDS.toNanos(2));
        fibers(9, -10).forEach(export -> export.executing = true);
        assertThat(gate.waiting()).isEqualTo(2);
        pass(TIMEOUT);

        assertThat(gate.waiting()).isOne();
    }

    @Test
    void deadlockOfNestedClaimsCostsOneOfThemAndNoTime() {
        List<Claim> outer = fibers(10, 5);
        Claim export = fiber(-10);
        List<Claim> inner = outer.stream().map(this::nestedIn).toList();
        pass(0);

        assertThat(inner).filteredOn(ConnectionGateTest::isRefused).containsExactly(inner.getFirst());
        assertThat(export.isWaiting()).isTrue();
        connections.release(outer.getFirst());
        assertThat(inner.get(1).isGranted()).isTrue();
    }

    @Test
    void nestedClaimsAllFailIfOneVictimFreesNothing() {
        List<Claim> inner = fibers(10, 5).stream().map(this::nestedIn).toList();
        pass(TIMEOUT);
        assertThat(inner).filteredOn(Claim::isWaiting).hasSize(8);
        pass(TIMEOUT);

        assertThat(inner).allMatch(ConnectionGateTest::isRefused);
    }

    @Test
    void acceptedCallWaitsWhileAnyHolderUsesItsConnectionAndFailsWhenNoneDoes() {
        poolSize = 2;
        Claim busy = fibers(2, 5).getFirst();
        Claim waiter = fiber(5);
        for (int round = 0; round < 6; round++) {
            busy.markUsed();
            pass(TIMEOUT / 2);
        }
        busy.executing = true;
        pass(10 * TIMEOUT);
        assertThat(waiter.isWaiting()).isTrue();

        busy.executing = false;
        pass(0);
        assertThat(isRefused(waiter)).isTrue();
    }

    @Test
    void nobodyFailsWhileThePoolIsSuspendedAndTheTimeoutThenBeginsAgain() {
        poolSize = 1;
        fiber(0);
        Claim waiter = fiber(0);
        suspended = true;
        pass(10 * TIMEOUT);
        suspended = false;
        pass(TIMEOUT - 1);
        assertThat(waiter.isWaiting()).isTrue();

        pass(1);
        assertThat(isRefused(waiter)).isTrue();
    }

    @Test
    void whatIsKeptForNestingGoesToAThreadOnceTheHoldersStandStill() {
        Claim outer = fiber(0);
        connections.release(nestedIn(outer));
        fibers(8, 0);
        Claim unrelated = request(new Claim(new Thread(() -> {}), null, now));
        assertThat(unrelated.isWaiting()).isTrue();
        pass(PoolReview.PATIENCE);

        assertThat(unrelated.isGranted()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"4,0", "5,1", "10,1", "50,1"})
    void routeThatHoldsMostLeavesRoomToOneThatHasLatelyCome(int size, int room) {
        poolSize = size;
        CallAttributes health = CallAttributes.ofRequest(new Route("health"));
        CallAttributes flood = CallAttributes.ofRequest(new Route("flood"));
        connections.release(of(health));
        pass(SECONDS.toNanos(10));
        List<Claim> first = Stream.generate(() -> of(flood)).limit(200).toList();
        first.forEach(claim -> claim.executing = true);
        gate.holders().forEach(connections::release);
        gate.holders().forEach(connections::release);
        serveHolders();
        pass(SECONDS.toNanos(10));

        assertThat(size - gate.holders().size()).isBetween(room, size / 5);
        assertThat(of(health).isGranted()).isEqualTo(room > 0);
    }

    @Test
    void routeThatIsAloneGetsEveryConnection() {
        connections.release(of(CallAttributes.ofRequest(new Route("long ago"))));
        pass(MINUTES.toNanos(1));
        CallAttributes flood = CallAttributes.ofRequest(new Route("flood"));
        IntStream.range(0, 20).forEach(_ -> of(flood));

        assertThat(gate.holders()).hasSize(10);
    }

    @Test
    void tenantThatHoldsMostThroughManyRoutesLeavesRoomToo() {
        TenantWeights weights = new TenantWeights();
        Route first = new Route("first");
        CallAttributes quiet = CallAttributes.ofRequest(first).withTenant(weights.tenant("quiet"));
        connections.release(of(quiet));
        for (int route = 0; route < 20; route++) {
            of(CallAttributes.ofRequest(new Route("route " + route)).withTenant(weights.tenant("flood")));
        }

        assertThat(gate.holders()).hasSize(9);
        assertThat(of(quiet).isGranted()).isTrue();
    }

    @Test
    void routeLeavesNoRoomToOneThatHoldsMuchItself() {
        poolSize = 5;
        CallAttributes blocked = CallAttributes.ofRequest(new Route("blocked"));
        CallAttributes other = CallAttributes.ofRequest(new Route("other"));
        IntStream.range(0, 3).forEach(_ -> of(blocked));
        of(other);

        assertThat(of(other).isGranted()).isTrue();
    }

    @Test
    void childThatAHolderOfItsRouteMayBeWaitingForGetsTheRoom() {
        CallAttributes page = CallAttributes.ofRequest(new Route("page"));
        connections.release(of(CallAttributes.ofRequest(new Route("health"))));
        CompletableFuture<Boolean> child = new CompletableFuture<>();
        Thread waiting = Thread.ofVirtual().start(child::join);
        eventually().until(() -> LockSupport.getBlocker(waiting) != null);
        IntStream.range(0, 8).forEach(_ -> of(page));
        request(new Claim(waiting, ModelCarriers.with(model.fiber(0), page), now));

        assertThat(of(page.forChild()).isGranted()).isTrue();
        child.complete(true);
    }

    @Test
    void shallowNestingDoesNotKeepConnectionsForOneDeepCall() {
        nestedIn(nestedIn(nestedIn(fiber(0))));
        gate.holders().forEach(connections::release);
        for (int round = 0; round < 4; round++) {
            now += PoolPolicy.NESTING_MEMORY / 3 + 1;
            nestedIn(fiber(0));
            gate.holders().forEach(connections::release);
        }
        fibers(10, 0);

        assertThat(gate.holders()).hasSize(9);
    }

    @Test
    void callerThatHasTakenTheWholePoolLeavesMostOfItToOthersAfterwards() {
        Claim outer = fiber(0);
        IntStream.range(0, 9).forEach(_ -> nestedIn(outer));
        assertThat(gate.holders()).hasSize(10);
        gate.holders().forEach(connections::release);
        fibers(10, 0);

        assertThat(gate.holders()).hasSize(8);
    }

    @Test
    void noRoomIsKeptWhileAHolderIsStuckInThePool() {
        connections.release(of(CallAttributes.ofRequest(new Route("health"))));
        CallAttributes flood = CallAttributes.ofRequest(new Route("flood"));
        IntStream.range(0, 20).forEach(_ -> of(flood));
        connections.release(gate.holders().getFirst()); // The pool has no connection for its successor.
        assertThat(gate.holders()).hasSize(9);
        pass(PoolReview.PATIENCE);

        assertThat(gate.holders()).hasSize(10);
    }

    @Test
    void requestGetsTheReserveThatItsOwnRoutesExportsLeave() {
        connections.release(of(CallAttributes.ofRequest(new Route("health"))));
        CallAttributes orders = CallAttributes.ofRequest(new Route("orders"));
        IntStream.range(0, 20).forEach(_ -> of(orders.withPriority(-10)));
        assertThat(gate.holders()).hasSize(9);

        assertThat(of(orders).isGranted()).isTrue();
    }

    @Test
    void claimWhoseTimeIsUpLeavesOthersOnlyOneConnection() {
        fiber(0);
        pass(SECONDS.toNanos(2));
        fibers(7, -10);
        Claim first = fiber(-10);
        Claim second = fiber(-10);
        assertThat(first.isWaiting()).isTrue();

        connections.expire(first);
        connections.expire(second);

        assertThat(first.isGranted()).isTrue();
        assertThat(isRefused(second)).isTrue();
    }

    @Test
    void holderThatLowersItsPriorityStillInherits() {
        poolSize = 1;
        Claim holder = fiber(0);
        fiber(0);
        holder.context().properties().setPriority(-10);

        assertThat(holder.context().properties().getEffectivePriority()).isZero();
    }

    @Test
    void routeLeavesNoRoomToALowerPriority() {
        connections.release(of(CallAttributes.ofRequest(new Route("normal"))));
        CallAttributes urgent = CallAttributes.ofRequest(new Route("urgent")).withPriority(5);
        IntStream.range(0, 20).forEach(_ -> of(urgent));

        assertThat(gate.holders()).hasSize(10);
    }

    private Claim of(CallAttributes attributes) {
        FiberContext fiber = ModelCarriers.with(model.fiber(0), attributes);
        return request(new Claim(new Thread(() -> {}), fiber, now));
    }

    private static boolean isRefused(Claim claim) {
        return !claim.isWaiting() && !claim.isGranted();
    }

    @Test
    void backgroundGetsOneConnectionHoweverLargeTheReserve() {
        fibers(9, 5);
        pass(SECONDS.toNanos(2));

        assertThat(fibers(2, -10)).extracting(Claim::isWaiting).containsExactly(false, true);
    }

    @Test
    void lastConnectionIsSetAsideForAMinuteAfterANestedClaim() {
        Claim outer = fiber(0);
        connections.release(nestedIn(outer));
        connections.release(outer);
        fibers(10, 5);
        assertThat(gate.holders()).hasSize(9);

        pass(PoolPolicy.NESTING_MEMORY);

        assertThat(gate.holders()).hasSize(10);
    }

    @Test
    void threadTakesWhatIsSetAsideRatherThanTimeOut() {
        Claim outer = fiber(0);
        connections.release(nestedIn(outer));
        fibers(8, 5);
        Claim first = request(new Claim(new Thread(() -> {}), null, now));
        Claim second = request(new Claim(new Thread(() -> {}), null, now));
        assertThat(first.isWaiting()).isTrue();

        connections.expire(first);
        connections.expire(second);

        assertThat(first.isGranted()).isTrue();
        assertThat(isRefused(second)).isTrue();
    }

    /** If the review ends before the step comes, the connection is still on its way, which must count too. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void connectionThatIsHandedOutDuringAReviewKeepsTheWaitersFromFailing(int step) {
        poolSize = 2;
        fiber(-10);
        List<Claim> children = fibers(2, -10);
        pass(TIMEOUT);
        assertThat(children).extracting(Claim::isWaiting).containsExactly(false, true);
        AtomicInteger steps = new AtomicInteger();
        meanwhile = () -> {
            if (steps.incrementAndGet() == step) {
                connections.served(children.getFirst(), connection, now);
            }
        };

        connections.review.review();

        assertThat(children.getLast().isWaiting()).isTrue();
    }

    @Test
    void longStatementsOfBackgroundWorkNeitherLoseTheReserveNorFailTheRest() {
        List<Claim> exports = fibers(12, -10);
        exports.subList(0, 9).forEach(export -> export.executing = true);

        pass(10 * TIMEOUT);

        assertThat(gate.waiting()).isEqualTo(3);
        assertThat(fiber(10).isGranted()).isTrue();
    }

    @Test
    void whatAHolderInheritsDoesNotOutlastTheWaiterThatLentIt() {
        poolSize = 1;
        Claim holder = fiber(-10);
        Claim urgent = fiber(10);
        nestedIn(holder);
        assertThat(holder.context().properties().getEffectivePriority()).isEqualTo(10);

        connections.release(urgent);

        assertThat(holder.context().properties().getEffectivePriority()).isEqualTo(-10);
    }

    /** Has some callers each hold a connection for a share of every 10 ms. */
    private void useAShareOf(int callers, double share, int seconds) {
        long period = MILLISECONDS.toNanos(10);
        for (int round = 0; round < 100 * seconds; round++) {
            List<Claim> claims = fibers(callers, 10);
            now += (long) (share * period);
            claims.forEach(claim -> connections.release(claim));
            now += (long) ((1 - share) * period);
        }
    }

    private void serveHolders() {
        gate.holders().forEach(holder -> connections.served(holder, connection, now));
    }

    private void pass(long nanos) {
        connections.review.review();
        now += nanos;
        connections.review.review();
    }

    private List<Claim> fibers(int count, int priority) {
        return Stream.generate(() -> fiber(priority)).limit(count).toList();
    }

    private Claim fiber(int priority) {
        return request(new Claim(new Thread(() -> {}), model.fiber(priority), now));
    }

    private Claim nestedIn(Claim outer) {
        return request(new Claim(outer.thread, outer.context(), now));
    }

    private Claim request(Claim claim) {
        if (gate.offer(claim)) {
            connections.served(claim, connection, now);
        }
        return claim;
    }

    @Test
    void tenantsShareThePoolByTheTimeThatTheyHoldIt() {
        Map<String, Long> holds = Map.of("long", MILLISECONDS.toNanos(50), "short", MILLISECONDS.toNanos(5));
        Map<Claim, Long> ends = new HashMap<>();
        Map<String, Long> held = new HashMap<>();
        IntStream.range(0, 290).forEach(_ -> ofTenant("long"));
        IntStream.range(0, 20).forEach(_ -> ofTenant("short"));
        for (int grants = 0; grants < 20_000; grants++) {
            gate.holders()
                    .forEach(holder -> ends.putIfAbsent(
                            holder,
                            now + holds.get(holder.context().properties().getTenant())));
            Claim first = Collections.min(gate.holders(), Comparator.comparing(ends::get));
            now = ends.remove(first);
            held.merge(
                    first.context().properties().getTenant(),
                    holds.get(first.context().properties().getTenant()),
                    Long::sum);
            connections.release(first);
            ofTenant(first.context().properties().getTenant());
        }

        assertThat((double) held.get("long") / held.get("short")).isBetween(0.95, 1.05);
    }

    @Test
    void holdersInheritFromTheHighestNestedClaimAndNotTheDeepest() {
        poolSize = 4;
        Claim bystander = fiber(-10);
        Claim urgent = fiber(10);
        Claim deep = nestedIn(fiber(1));
        nestedIn(deep);
        nestedIn(urgent);

        assertThat(gate.waiting()).isEqualTo(2);
        assertThat(bystander.context().properties().getEffectivePriority()).isEqualTo(10);
    }

    private void ofTenant(String tenant) {
        request(new Claim(new Thread(() -> {}), ModelCarriers.withTenant(model.fiber(-10), tenant), now));
    }
}
