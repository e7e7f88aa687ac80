package io.fiberboot.algorithm;

import static io.fiberboot.testing.Managers.eventually;
import static io.fiberboot.testing.Managers.threadsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.Ranking;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.sync.FiberSemaphore;
import io.fiberboot.testing.BuiltIn;
import io.fiberboot.testing.Gate;
import io.fiberboot.testing.Managers;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What holds, on any number of threads, for the built-in algorithms that implement {@link Ranking}. */
class RankingContractTest {
    private static final Duration LONG = Duration.ofSeconds(60);

    @RegisterExtension
    final Managers managers = new Managers();

    @Target(ElementType.METHOD)
    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest(name = "{0} on {1}")
    @MethodSource("everySetUp")
    @interface Contract {}

    static Stream<Arguments> everySetUp() {
        return AlgorithmContractTest.everySetUp().filter(setUp -> setUp.get()[0] != BuiltIn.ROUND_ROBIN);
    }

    /** Has every carrier compute at a priority, until the result is closed. */
    private static Gates compute(FiberManager manager, int priority) {
        return new Gates(Stream.generate(() -> Gate.hold(manager.fiber().priority(priority)))
                .limit(manager.threads())
                .toList());
    }

    private record Gates(List<Gate> gates) implements AutoCloseable {
        @Override
        public void close() {
            gates.forEach(Gate::close);
        }
    }

    private static void assertWaits(Fiber<?> fiber) {
        eventually().during(Duration.ofMillis(50)).until(() -> !fiber.isDone());
    }

    @Contract
    void overtakingWorksThroughThreeLevelsAndOnlyForHigherPriorities(BuiltIn algorithm, int threads) {
        FiberManager manager = managers.start(algorithm.factory(), threads);
        Fiber<?> equal;
        try (Gates _ = compute(manager, -10);
                Gates _ = compute(manager, 0)) {
            equal = manager.spawn(() -> {});
            Fiber<String> urgent = manager.fiber().priority(10).spawn(() -> {
                ThisFiber.sleep(Duration.ofMillis(1));
                Thread.sleep(1);
                ThisFiber.yieldNow();
                return manager.fiber()
                        .priority(5)
                        .pinned()
                        .spawn(() -> "served")
                        .join();
            });

            assertThat(urgent).succeedsWithin(LONG).isEqualTo("served");
            assertThat(manager.statistics().overtakings()).isGreaterThan(threads);
            assertWaits(equal);
        }
        assertThat(equal).succeedsWithin(LONG);
    }

    @Contract
    void aPromotedFiberOvertakesAndSoDoesOneThatADemotionLeavesAhead(BuiltIn algorithm, int threads) {
        FiberManager manager = managers.start(algorithm.factory(), threads);
        try (Gates _ = compute(manager, 0)) {
            List<Fiber<?>> computing = manager.fibers();
            Fiber<?> promoted = manager.spawn(() -> {});
            Fiber<?> plain = manager.spawn(() -> {});
            assertWaits(promoted);

            assertThat(promoted.promote(1)).isTrue();
            assertThat(promoted).succeedsWithin(LONG);
            assertThat(promoted.promote(2)).as("too late").isFalse();
            assertWaits(plain);

            computing.forEach(fiber -> fiber.promote(-1));
            assertThat(plain).succeedsWithin(LONG);
        }
    }

    @Contract
    void equalsStartNoSpareThread(BuiltIn algorithm, int threads) {
        FiberManager manager = managers.start(algorithm.factory(), threads);
        try (Gates _ = compute(manager, 3)) {
            assertWaits(manager.fiber().priority(3).spawn(() -> {}));
            assertThat(manager.statistics().overtakings()).isZero();
            assertThat(threadsOf(manager)).hasSize(threads + 1);
        }
    }

    @Contract
    void threadsStayWithinTheLimitAndLeaveAfterwards(BuiltIn algorithm, int threads) {
        FiberManager manager = managers.start(
                FiberManager.builder(algorithm.factory()).threads(threads).spareThreads(threads));
        try (Gates _ = compute(manager, -10);
                Gates _ = compute(manager, 0)) {
            assertWaits(manager.fiber().priority(10).spawn(() -> {}));
            assertThat(threadsOf(manager)).hasSize(2 * threads + 1);
        }
        eventually()
                .untilAsserted(() -> assertThat(threadsOf(manager))
                        .hasSize(threads)
                        .allMatch(thread -> thread.getState() == Thread.State.WAITING));
    }

    @ParameterizedTest
    @EnumSource
    void roundRobinAndALimitOfZeroRuleOvertakingOut(BuiltIn algorithm) {
        FiberManager manager = managers.start(FiberManager.builder(algorithm.factory())
                .threads(1)
                .spareThreads(algorithm == BuiltIn.ROUND_ROBIN ? 8 : 0));
        try (Gates _ = compute(manager, -10)) {
            assertWaits(manager.fiber().priority(10).spawn(() -> {}));
            assertThat(manager.statistics().overtakings()).isZero();
        }
    }

    /** Two fibers that wake each other for ever, and never yield. */
    private static void keepBusy(FiberManager manager, AtomicBoolean done) {
        manager.spawn(() -> {
            FiberContext first = FiberContext.active();
            FiberContext second = manager.spawn(() -> play(first, done)).context();
            second.setReady();
            play(second, done);
        });
    }

    private static void play(FiberContext partner, AtomicBoolean done) {
        while (!done.get()) {
            FiberContext.active().suspend();
            partner.setReady();
        }
        partner.setReady();
    }

    @Contract
    void anUnstartedFiberRunsBehindEqualsThatNeverEndAlsoIfOneWaitsForIt(BuiltIn algorithm, int threads) {
        FiberManager manager = managers.start(algorithm.factory(), threads);
        AtomicBoolean done = new AtomicBoolean();
        for (int pair = 0; pair < threads + 1; pair++) {
            keepBusy(manager, done);
        }
        Fiber<?> parent = manager.spawn(() -> {
            CountDownLatch children = new CountDownLatch(50);
            for (int child = 0; child < 50; child++) {
                manager.spawn(children::countDown);
            }
            children.await();
            return manager.spawn(() -> "joined").join();
        });

        assertThat(parent).succeedsWithin(LONG);
        done.set(true);
    }

    @ParameterizedTest
    @CsvSource({"SHARED_WORK,5", "SHARED_WORK,50", "SHARED_WORK,500", "WORK_STEALING,500"})
    void fewJobsAreUnderWayHoweverLongTheyAre(BuiltIn algorithm, int steps) {
        AtomicInteger underWay = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        Queue<FiberContext> waiting = new ArrayDeque<>();
        AtomicInteger unfinished = new AtomicInteger(300);
        try (FiberManager manager = FiberManager.onCurrentThread(algorithm.create())) {
            for (int job = 0; job < 300; job++) {
                manager.spawn(() -> {
                    most.accumulateAndGet(underWay.incrementAndGet(), Math::max);
                    // Each wait lasts for eight steps of other jobs.
                    for (int step = 0; step < steps && unfinished.get() > 8; step++) {
                        waiting.add(FiberContext.active());
                        if (waiting.size() > 8) {
                            waiting.remove().setReady();
                        }
                        FiberContext.active().suspend();
                    }
                    underWay.decrementAndGet();
                    int left = unfinished.decrementAndGet();
                    while (left <= 8 && !waiting.isEmpty()) {
                        waiting.remove().setReady();
                    }
                });
            }
        }
        assertThat(most.get()).isBetween(9, 40);
    }

    @ParameterizedTest
    @EnumSource
    void aWaiterThatIsGrantedAPermitDoesNotQueueWithIt(BuiltIn algorithm) {
        FiberSemaphore semaphore = new FiberSemaphore(0);
        List<String> order = new ArrayList<>();
        try (FiberManager manager = FiberManager.onCurrentThread(algorithm.create())) {
            Runnable usePermit = () -> {
                semaphore.acquireUninterruptibly();
                order.add(Thread.currentThread().getName());
                semaphore.release();
            };
            manager.fiber().name("holder").priority(-10).spawn(usePermit);
            ThisFiber.yieldNow();
            for (int job = 0; job < 1000; job++) {
                manager.spawn(() -> order.add("other"));
            }
            semaphore.release();
            manager.fiber().name("urgent").priority(10).spawn(usePermit);
        }
        assertThat(order).startsWith("holder", "urgent");
    }

    @ParameterizedTest
    @EnumSource
    void aFullSchedulerHasRoomForEachHigherPriorityAndDropsNothing(BuiltIn algorithm) {
        List<Fiber<?>> accepted = new ArrayList<>();
        try (FiberManager manager =
                FiberManager.builder(algorithm.factory()).capacity(1000).buildOnCurrentThread()) {
            for (int priority = -3; priority <= 2; priority++) {
                FiberBuilder builder = manager.fiber().priority(priority);
                int before = accepted.size();
                assertThatThrownBy(() -> IntStream.range(0, 5000).forEach(_ -> accepted.add(builder.spawn(() -> {}))))
                        .isInstanceOf(FiberRejectedException.class);
                assertThat(accepted.size())
                        .as("accepted up to priority %d", priority)
                        .isGreaterThan(before)
                        .isBetween(1000, 2001);
            }
            assertThatThrownBy(() -> manager.fiber().priority(-3).spawn(() -> {}))
                    .isInstanceOf(FiberRejectedException.class);
        }
        assertThat(accepted).allMatch(fiber -> fiber.state() == Future.State.SUCCESS);
    }
}
