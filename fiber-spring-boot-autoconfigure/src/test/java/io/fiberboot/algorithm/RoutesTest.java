package io.fiberboot.algorithm;

import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.carrier.RuntimeManager;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Pace;
import io.fiberboot.internal.concurrent.Route;
import io.fiberboot.testing.BuiltIn;
import io.fiberboot.testing.Gate;
import io.fiberboot.testing.Managers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Routes on one carrier, with nothing marked. */
class RoutesTest {
    @RegisterExtension
    final Managers managers = new Managers();

    private final List<String> order = new CopyOnWriteArrayList<>();
    private final List<Fiber<?>> all = new ArrayList<>();
    private final AtomicInteger computing = new AtomicInteger();
    private final Route query = new Route("query");
    private final Route report = new Route("report");
    private volatile boolean finished;
    private FiberManager manager;

    @BeforeEach
    void startWithSharedWork() {
        manager = managers.start(BuiltIn.SHARED_WORK.factory(), 1);
    }

    @AfterEach
    void finish() {
        finished = true;
        all.forEach(Fiber::join);
    }

    private void withoutOvertaking(BuiltIn algorithm) {
        manager = managers.start(
                FiberManager.builder(algorithm.factory()).threads(1).spareThreads(0));
    }

    private Fiber<?> spawn(CallAttributes attributes, Callable<?> body) {
        Fiber<?> fiber =
                RuntimeManager.of(manager).fiber().attributes(attributes).spawn(body);
        all.add(fiber);
        return fiber;
    }

    private Fiber<?> note(Route route, String name) {
        return spawn(CallAttributes.ofRequest(route), () -> order.add(name));
    }

    private void compute(CallAttributes attributes) {
        spawn(attributes, () -> {
            computing.incrementAndGet();
            while (!finished) {
                Thread.onSpinWait();
            }
            return true;
        });
    }

    private static void turns(Route route, int count, Duration length) {
        for (int turn = 0; turn < count; turn++) {
            route.turnEnded(length.toNanos());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SHARED_WORK", "WORK_STEALING"})
    void quietRouteDoesNotQueueBehindAnothersBacklog(BuiltIn algorithm) {
        withoutOvertaking(algorithm);
        try (Gate _ = Gate.hold(manager)) {
            for (int count = 0; count < 300; count++) {
                note(report, "report");
            }
            note(query, "query");
        }
        finish();

        assertThat(order.indexOf("query")).isOne();
    }

    @ParameterizedTest
    @EnumSource(names = {"SHARED_WORK", "WORK_STEALING"})
    void quickRouteOvertakesAComputationThatNeverPauses(BuiltIn algorithm) {
        manager = managers.start(algorithm.factory(), 1);
        turns(report, 10, Duration.ofSeconds(1));
        for (int count = 0; count < 40; count++) {
            compute(CallAttributes.ofRequest(report));
        }
        eventually().until(() -> computing.get() > 0);

        note(query, "query").join();
        assertThat(computing).as("a slow route does not overtake itself").hasValue(1);
    }

    @Test
    void quickRouteOvertakesWorkThatIsNoRequest() {
        compute(CallAttributes.DEFAULT);
        eventually().until(() -> computing.get() == 1);
        Fiber<?> equal = spawn(CallAttributes.DEFAULT, () -> order.add("equal"));

        note(query, "query").join();
        assertThat(equal).isNotDone();
    }

    @Test
    void shortRequestOvertakesLongOnesOfItsOwnRoute() {
        compute(CallAttributes.ofRequest(query));
        compute(CallAttributes.ofRequest(query));
        eventually().until(() -> computing.get() == 2);

        assertThat(note(query, "short")).succeedsWithin(Duration.ofSeconds(30));
    }

    @Test
    void newFloodGetsAFewThreadsForACarrierAndIsThenOvertakenByOthers() {
        for (int count = 0; count < 40; count++) {
            compute(CallAttributes.ofRequest(report));
        }
        eventually().until(() -> report.pace() != Pace.QUICK);

        note(query, "query").join();
        // The queue learns of the route's new pace when it next gives up one of its fibers.
        eventually().during(Duration.ofMillis(300)).until(() -> computing.get() <= 5);
    }

    @Test
    void markedPriorityBeatsAQuickerRoute() {
        turns(report, 10, Duration.ofSeconds(1));
        compute(CallAttributes.ofRequest(report).withPriority(1));
        eventually().until(() -> computing.get() == 1);
        Fiber<?> lower = note(query, "query");

        eventually().during(Duration.ofMillis(300)).until(() -> !lower.isDone());
    }

    @Test
    void childrenCountAsTheRoutesAndHaveNoDeadline() {
        CallAttributes request = CallAttributes.ofRequest(report).withDeadline(System.nanoTime());

        assertThat(spawn(request, () -> manager.spawn(Caller::attributes).join())
                        .join())
                .isEqualTo(request.forChild())
                .hasFieldOrPropertyWithValue("route", report)
                .hasFieldOrPropertyWithValue("deadline", Long.MAX_VALUE);
    }

    @Test
    void newestRequestStartsFirstWhileCallersGiveUp() {
        withoutOvertaking(BuiltIn.SHARED_WORK);
        try (Gate _ = Gate.hold(manager)) {
            List.of("a", "b", "c").forEach(name -> note(query, name));
            query.setNewestFirst(true);
        }
        finish();

        assertThat(order).containsExactly("c", "b", "a");
    }

    @Test
    void paceOutlastsAPauseAndARareReportButFollowsAMixedFlood() {
        turns(query, 3, Duration.ofMillis(80));
        assertThat(query.pace()).isEqualTo(Pace.QUICK);

        for (int round = 0; round < 60; round++) {
            turns(query, 1, Duration.ofMillis(50));
            turns(query, 5, Duration.ZERO);
        }
        turns(query, 100, Duration.ZERO);
        assertThat(query.pace()).isEqualTo(Pace.ORDINARY);

        turns(query, 200, Duration.ZERO);
        assertThat(query.pace()).isEqualTo(Pace.QUICK);
    }
}
