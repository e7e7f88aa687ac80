package io.fiberboot.jdbc;

import static io.fiberboot.jdbc.Claim.State.GRANTED;
import static io.fiberboot.jdbc.Claim.State.REFUSED;
import static io.fiberboot.jdbc.Claim.State.WAITING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.fiber.ModelCarriers;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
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

    private final ConnectionGate gate = new ConnectionGate(
            () -> {
                meanwhile.run();
                return poolSize;
            },
            now);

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
        useAShareOf(1, 0.2, 3);
        assertThat(gate.reserve(now)).isOne();

        useAShareOf(4, 0.5, 1);
        assertThat(gate.reserve(now)).isBetween(4, 5);

        useAShareOf(1, 0.2, 2);
        assertThat(gate.reserve(now)).isOne();
    }

    @Test
    void backgroundGetsOneConnectionHoweverLargeTheReserve() {
        fibers(9, 5);
        pass(SECONDS.toNanos(2));

        assertThat(fibers(2, -10)).extracting(claim -> claim.state).containsExactly(GRANTED, WAITING);
    }

    @Test
    void oneGrantInSixteenGoesToTheLongestWaiter() {
        poolSize = 1;
        Claim holder = fiber(5);
        Claim export = fiber(-10);
        int passedOver = 0;

        for (; export.state == WAITING && passedOver < 100; passedOver++) {
            Claim next = fiber(5);
            gate.release(holder, now);
            holder = next;
        }

        assertThat(passedOver).isEqualTo(ConnectionGate.FAIR_TURN);
    }

    @Test
    void fibersAtZeroLeaveTheLastConnectionForCleanUpWhileTheyUseTheirOwn() {
        List<Claim> flood = fibers(20, 0);
        flood.forEach(claim -> claim.executing = true);

        pass(10 * TIMEOUT);

        assertThat(nestedIn(flood.getFirst()).state).isEqualTo(GRANTED);
    }

    @Test
    void fibersAtZeroTakeTheLastConnectionIfOneStandsStillForASecond() {
        fibers(10, 0);

        pass(ConnectionGate.PATIENCE);

        assertThat(gate.holders()).hasSize(10);
    }

    @Test
    void lastConnectionIsSetAsideForAMinuteAfterANestedClaim() {
        Claim outer = fiber(0);
        gate.release(nestedIn(outer), now);
        gate.release(outer, now);
        fibers(10, 5);
        assertThat(gate.holders()).hasSize(9);

        pass(Nesting.MEMORY);

        assertThat(gate.holders()).hasSize(10);
    }

    @Test
    void threadTakesWhatIsSetAsideRatherThanTimeOut() {
        Claim outer = fiber(0);
        gate.release(nestedIn(outer), now);
        fibers(8, 5);
        Claim first = request(new Claim(new Thread(() -> {}), null, now));
        Claim second = request(new Claim(new Thread(() -> {}), null, now));
        assertThat(first.state).isEqualTo(WAITING);

        gate.expire(first, now);
        gate.expire(second, now);

        assertThat(List.of(first.state, second.state)).containsExactly(GRANTED, REFUSED);
    }

    @Test
    void deadlockOfNestedClaimsCostsOneOfThem() {
        List<Claim> outer = fibers(10, 5);
        Claim export = fiber(-10);
        List<Claim> inner = outer.stream().map(this::nestedIn).toList();

        pass(TIMEOUT);

        assertThat(inner).filteredOn(claim -> claim.state == REFUSED).containsExactly(inner.getFirst());
        assertThat(export.state).isEqualTo(WAITING);
        gate.release(outer.getFirst(), now);
        assertThat(inner.get(1).state).isEqualTo(GRANTED);
    }

    @Test
    void nestedClaimsAllFailIfOneVictimFreesNothing() {
        List<Claim> outer = fibers(10, 5);
        List<Claim> inner = outer.stream().map(this::nestedIn).toList();

        pass(TIMEOUT);
        pass(TIMEOUT);

        assertThat(inner).allMatch(claim -> claim.state == REFUSED);
    }

    @Test
    void backgroundThatWaitsInTheServerForAnIdleHolderLetsAnotherUseTheReserve() {
        fiber(0);
        pass(SECONDS.toNanos(2));
        List<Claim> exports = fibers(9, -10);
        exports.forEach(export -> export.executing = true);
        assertThat(gate.waiting()).isEqualTo(2);

        pass(TIMEOUT);

        assertThat(gate.waiting()).isOne();
    }

    @Test
    void fiberWaitsWhileEveryHolderUsesItsConnectionAndFailsWhenOneDoesNot() {
        poolSize = 2;
        List<Claim> holders = fibers(2, 5);
        Claim waiter = fiber(5);
        for (int round = 0; round < 6; round++) {
            holders.forEach(Claim::markUsed);
            pass(TIMEOUT / 2);
        }
        assertThat(waiter.state).isEqualTo(WAITING);

        holders.getFirst().markUsed();
        pass(TIMEOUT);

        assertThat(waiter.state).isEqualTo(REFUSED);
    }

    /** If the review ends before the step comes, the connection is still on its way, which must count too. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void connectionThatIsHandedOutDuringAReviewKeepsTheWaitersFromFailing(int step) {
        poolSize = 2;
        fiber(-10);
        List<Claim> children = fibers(2, -10);
        now += TIMEOUT;
        gate.review(TIMEOUT, now);
        assertThat(children).extracting(claim -> claim.state).containsExactly(GRANTED, WAITING);
        AtomicInteger steps = new AtomicInteger();
        meanwhile = () -> {
            if (steps.incrementAndGet() == step) {
                gate.served(children.getFirst(), connection, now);
            }
        };

        gate.review(TIMEOUT, now);

        assertThat(children.getLast().state).isEqualTo(WAITING);
    }

    @Test
    void longStatementsOfBackgroundWorkNeitherLoseTheReserveNorFailTheRest() {
        List<Claim> exports = fibers(12, -10);
        exports.subList(0, 9).forEach(export -> export.executing = true);

        pass(10 * TIMEOUT);

        assertThat(gate.waiting()).isEqualTo(3);
        assertThat(fiber(10).state).isEqualTo(GRANTED);
    }

    @Test
    void whatAHolderInheritsDoesNotOutlastTheWaiterThatLentIt() {
        poolSize = 1;
        Claim holder = fiber(-10);
        Claim urgent = fiber(10);
        nestedIn(holder);
        assertThat(holder.context.properties().getEffectivePriority()).isEqualTo(10);

        gate.release(urgent, now);

        assertThat(holder.context.properties().getEffectivePriority()).isEqualTo(-10);
    }

    /** Has some callers each hold a connection for a share of every 10 ms. */
    private void useAShareOf(int callers, double share, int seconds) {
        long period = MILLISECONDS.toNanos(10);
        for (int round = 0; round < 100 * seconds; round++) {
            List<Claim> claims = fibers(callers, 10);
            now += (long) (share * period);
            claims.forEach(claim -> gate.release(claim, now));
            now += (long) ((1 - share) * period);
        }
    }

    private void pass(long nanos) {
        gate.review(TIMEOUT, now);
        now += nanos;
        gate.review(TIMEOUT, now);
    }

    private List<Claim> fibers(int count, int priority) {
        return Stream.generate(() -> fiber(priority)).limit(count).toList();
    }

    private Claim fiber(int priority) {
        return request(new Claim(new Thread(() -> {}), model.fiber(priority), now));
    }

    private Claim nestedIn(Claim outer) {
        return request(new Claim(outer.thread, outer.context, now));
    }

    private Claim request(Claim claim) {
        gate.request(claim, now);
        if (claim.state == GRANTED) {
            gate.served(claim, connection, now);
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
            gate.holders().forEach(holder -> ends.putIfAbsent(holder, now + holds.get(holder.tenant.name())));
            Claim first = Collections.min(gate.holders(), Comparator.comparing(ends::get));
            now = ends.remove(first);
            held.merge(first.tenant.name(), holds.get(first.tenant.name()), Long::sum);
            gate.release(first, now);
            ofTenant(first.tenant.name());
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
        assertThat(bystander.context.properties().getEffectivePriority()).isEqualTo(10);
    }

    private void ofTenant(String tenant) {
        request(new Claim(new Thread(() -> {}), ModelCarriers.withTenant(model.fiber(-10), tenant), now));
    }
}
