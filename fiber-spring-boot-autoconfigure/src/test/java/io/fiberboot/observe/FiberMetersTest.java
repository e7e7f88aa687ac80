package io.fiberboot.observe;

import static io.fiberboot.observe.ObservedScheduler.oneThread;
import static io.fiberboot.testing.Managers.eventually;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.fiber.FiberTimings;
import io.fiberboot.fiber.ManagerStatistics.CarrierStatistics;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.scheduler.GroupLimits;
import io.fiberboot.scheduler.SchedulerPolicy;
import io.fiberboot.testing.Gate;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.search.RequiredSearch;
import io.micrometer.core.instrument.simple.SimpleConfig;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

class FiberMetersTest {
    private static final Duration WAIT = Duration.ofMillis(30);

    private final MockClock clock = new MockClock();
    private final SimpleMeterRegistry registry = new SimpleMeterRegistry(SimpleConfig.DEFAULT, clock);
    private ObservedScheduler work;
    private FiberMonitoring monitoring;

    @AfterEach
    void close() {
        work.close();
    }

    @Test
    void eachOutcomeIsCountedOnceUnderItsGroupAndBand() {
        start(oneThread(), GroupLimits.of(1));
        Fiber<?> holder = work.holdPermit();
        work.manager.fiber().priority(7).spawn(() -> "one").join();
        work.manager.fiber().priority(8).spawn(() -> "two").join();
        assertThatThrownBy(work.manager.spawn(throwing(new IllegalStateException()))::join)
                .hasCauseInstanceOf(IllegalStateException.class);
        work.exports.fiber().priority(-3).spawn(() -> "never").cancel(true);
        holder.cancel(true);
        holder.terminated().join();

        assertThat(value("fiber.started", "group", "none", "priority", "high")).isEqualTo(2);
        assertThat(value("fiber.completed", "group", "none", "priority", "high"))
                .isEqualTo(2);
        assertThat(value("fiber.failed", "group", "none", "priority", "normal")).isOne();
        assertThat(value("fiber.cancelled", "group", "exports", "priority", "low"))
                .isOne();
        assertThat(value("fiber.cancelled", "group", "exports", "priority", "normal"))
                .isOne();
        assertThat(List.of(
                        value("fiber.started"),
                        value("fiber.completed"),
                        value("fiber.failed"),
                        value("fiber.cancelled"),
                        value("fiber.rejected")))
                .containsExactly(4.0, 2.0, 1.0, 2.0, 0.0);
    }

    @Test
    void refusalsAtTheCallerAreCountedByReason() {
        start(oneThread().capacity(1), GroupLimits.of(1).withQueueCapacity(0));
        work.holdPermit();
        assertThatThrownBy(() -> work.exports.scheduleTask(() -> {})).isInstanceOf(FiberRejectedException.class);
        assertThatThrownBy(() -> work.manager.spawn(() -> {})).isInstanceOf(FiberRejectedException.class);

        assertThat(value("fiber.rejected", "reason", "queue_full", "group", "exports"))
                .isOne();
        assertThat(value("fiber.rejected", "reason", "capacity", "group", "none"))
                .isOne();
        assertThat(value("fiber.rejected")).isEqualTo(2);
        assertThat(value("fiber.admitted")).isOne();
        assertThat(value("fiber.capacity")).isOne();
    }

    @Test
    void expiredWaitIsARejectionWhoseWaitIsTimed() {
        start(oneThread(), GroupLimits.of(1).withMaxWait(WAIT));
        work.holdPermit();
        assertThatThrownBy(work.exports.scheduleTask(() -> {})::join).hasCauseInstanceOf(FiberRejectedException.class);

        assertThat(value("fiber.rejected", "reason", "wait_expired")).isOne();
        assertThat(value("fiber.cancelled") + value("fiber.failed")).isZero();
        assertThat(timer("fiber.admission.wait", "exports", "normal").totalTime(NANOSECONDS))
                .isGreaterThanOrEqualTo((double) WAIT.toNanos());
        assertThat(timer("fiber.ready.wait", "exports", "normal").count()).isZero();
        assertThat(timer("fiber.run.time", "exports", "normal").count()).isZero();
    }

    @Test
    void timeoutIsACancellationAndAnotherFibersRejectionIsAFailure() {
        start(oneThread(), GroupLimits.of(1));
        work.holdPermit();
        assertThatThrownBy(work.exports.fiber().timeout(WAIT).spawn(() -> {})::join)
                .hasCauseInstanceOf(TimeoutException.class);
        assertThatThrownBy(work.manager.spawn(throwing(new FiberRejectedException(Reason.CAPACITY, "A child's")))::join)
                .hasCauseInstanceOf(FiberRejectedException.class);

        assertThat(List.of(value("fiber.cancelled"), value("fiber.failed"), value("fiber.rejected")))
                .containsExactly(1.0, 1.0, 0.0);
    }

    @Test
    void theThreeTimersSplitAFibersLife() {
        start(oneThread(), GroupLimits.of(1));
        work.holdPermit();
        Fiber<?> fiber = work.exports.fiber().priority(1).spawn(() -> {
            Thread.sleep(WAIT);
            return "done";
        });
        awaitWaitOf(fiber);
        work.open();
        fiber.join();
        Fiber<?> behindGate;
        try (Gate _ = Gate.hold(work.manager)) {
            behindGate = work.manager.fiber().priority(-1).spawn(() -> {});
            awaitWaitOf(behindGate);
        }
        behindGate.join();

        FiberTimings timings = fiber.timings().orElseThrow();
        assertThat(total("fiber.admission.wait", "exports", "high"))
                .isEqualTo(timings.admissionWait())
                .isGreaterThanOrEqualTo(WAIT);
        assertThat(total("fiber.ready.wait", "exports", "high")).isEqualTo(timings.readyWait());
        assertThat(total("fiber.run.time", "exports", "high"))
                .isEqualTo(timings.runTime())
                .isGreaterThan(WAIT.dividedBy(2));
        assertThat(total("fiber.ready.wait", "none", "low")).isGreaterThanOrEqualTo(WAIT);
    }

    @Test
    void gaugesShowWhoWaitsForWhatAndForHowLong() {
        start(oneThread(), GroupLimits.of(1));
        work.holdPermit();
        try (Gate _ = Gate.hold(work.manager)) {
            Fiber<?> first = work.exports.fiber().priority(-1).spawn(() -> {});
            awaitWaitOf(first);
            work.exports.fiber().priority(-2).spawn(() -> {});
            awaitWaitOf(work.manager.fiber().priority(5).spawn(() -> {}));

            assertThat(value("fiber.live", "state", "admitting", "group", "exports", "priority", "low"))
                    .isEqualTo(2);
            assertThat(value("fiber.live", "state", "blocked", "group", "exports", "priority", "normal"))
                    .isOne();
            assertThat(value("fiber.live", "state", "running", "group", "none", "priority", "normal"))
                    .isOne();
            assertThat(value("fiber.live", "state", "ready", "group", "none", "priority", "high"))
                    .isOne();
            assertThat(value("fiber.live")).isEqualTo(5);
            assertThat(value("fiber.oldest.wait", "state", "admitting"))
                    .isBetween(0.06, first.timings().orElseThrow().presentWait().toNanos() / 1e9);
            assertThat(value("fiber.oldest.wait", "state", "ready")).isGreaterThanOrEqualTo(0.03);
        }
    }

    @Test
    void gaugesOfOneScrapeShareOneScan() {
        start(oneThread(), GroupLimits.of(1));
        work.holdPermit();
        assertThat(value("fiber.live", "state", "blocked")).isOne();
        work.exports.scheduleTask(() -> {});

        assertThat(value("fiber.live", "state", "admitting"))
                .as("in the same scrape")
                .isZero();
        clock.add(Duration.ofSeconds(1));
        assertThat(value("fiber.live", "state", "admitting")).as("in the next").isOne();
    }

    @Test
    void distinctPrioritiesAndFiberNamesAddNoSeries() {
        start(oneThread(), GroupLimits.of(1));
        int series = registry.getMeters().size();
        List<Fiber<Integer>> fibers = IntStream.rangeClosed(-5000, 5000)
                .mapToObj(priority -> work.manager
                        .fiber()
                        .name("job-" + priority)
                        .priority(priority)
                        .spawn(() -> priority))
                .toList();
        fibers.forEach(Fiber::join);

        assertThat(registry.getMeters()).hasSize(series);
        assertThat(value("fiber.completed", "priority", "low")).isEqualTo(5000);
        assertThat(value("fiber.completed", "priority", "normal")).isOne();
        assertThat(value("fiber.completed", "priority", "high")).isEqualTo(5000);
    }

    @Test
    void groupCreatedLaterGetsItsMeters() {
        start(oneThread(), GroupLimits.of(1));
        work.scheduler
                .createScheduleGroup("late", GroupLimits.NONE)
                .scheduleTask(() -> {})
                .join();

        assertThat(value("fiber.completed", "group", "late")).isOne();
        assertThat(value("fiber.live", "group", "late", "state", "admitting")).isZero();
    }

    @Test
    void switchesAndPriorityChangesAreCounted() {
        start(oneThread(), GroupLimits.of(1));
        work.manager
                .fiber()
                .priority(3)
                .spawn(() -> {
                    for (int round = 0; round < 100; round++) {
                        ThisFiber.yieldNow();
                    }
                    ThisFiber.current().orElseThrow().properties().setPriority(4);
                })
                .join();
        work.manager.close();

        assertThat(value("fiber.switches")).isEqualTo(101);
        assertThat(value("fiber.migrations")).isZero();
        assertThat(value("fiber.priority.changes")).isOne();
    }

    @Test
    void migrationsAreAddedUpOverTheCarriers() {
        start(SchedulerPolicy.builder().algorithm(SharedWork.factory()).threads(2), GroupLimits.of(1));
        Runnable yieldUntilOneMigrates = () -> {
            while (value("fiber.migrations") == 0 && !ThisFiber.isCancelled()) {
                ThisFiber.yieldNow();
            }
        };
        IntStream.range(0, 3)
                .mapToObj(_ -> work.manager.spawn(yieldUntilOneMigrates))
                .toList()
                .forEach(Fiber::join);
        work.manager.close();

        assertThat(value("fiber.carriers")).isEqualTo(2);
        assertThat((long) value("fiber.migrations"))
                .isPositive()
                .isEqualTo(work.manager.statistics().carriers().stream()
                        .mapToLong(CarrierStatistics::migrations)
                        .sum());
    }

    @Test
    void utilizationFollowsOneBusyCarrierOfTwo() {
        start(SchedulerPolicy.builder().threads(2), GroupLimits.of(1));
        try (Gate _ = Gate.hold(work.manager)) {
            eventually()
                    .pollInterval(WAIT)
                    .untilAsserted(() -> assertThat(freshUtilization()).isBetween(0.45, 0.55));
            assertThat(value("fiber.carrier.busy")).isPositive();
        }
        eventually().until(() -> freshUtilization() == 0);
    }

    @Test
    void longComputationIsAStallAndNoHandOff() {
        start(oneThread(), GroupLimits.of(1));
        try (Gate _ = Gate.hold(work.manager)) {
            eventually().until(() -> value("fiber.stalls", "kind", "computing") == 1);
        }
        assertThat(value("fiber.handoffs")).isZero();
    }

    @Test
    void urgentFiberBesideALongTurnIsAnOvertaking() {
        start(oneThread().algorithm(SharedWork.factory()), GroupLimits.of(1));
        try (Gate _ = Gate.hold(work.manager)) {
            assertThat(value("fiber.overtakings")).isZero();
            work.manager.fiber().priority(10).spawn(() -> {}).join();
        }
        assertThat(value("fiber.overtakings")).isOne();
        assertThat(value("fiber.handoffs")).isZero();
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void blockedCarrierIsAHandOff() throws Exception {
        start(oneThread(), GroupLimits.of(1));
        work.blockCarrier();

        // The stall is reported on a thread of its own, after the hand-off has been counted.
        eventually().until(() -> value("fiber.stalls", "kind", "handed_off") == 1);
        assertThat(value("fiber.handoffs")).isOne();
        assertThat(value("fiber.spare.threads")).isOne();
    }

    @Test
    void closingStopsTheCountingAndKeepsTheValues() {
        start(oneThread(), GroupLimits.of(1));
        work.manager.spawn(() -> {}).join();
        monitoring.close();
        work.manager.spawn(() -> {}).join();

        assertThat(value("fiber.completed")).isOne();
    }

    private void start(SchedulerPolicy.Builder policy, GroupLimits limits) {
        work = new ObservedScheduler(policy, limits);
        monitoring = FiberMeters.publish(work.schedulers, List.of(registry));
    }

    private double freshUtilization() {
        clock.add(Duration.ofSeconds(1));
        return value("fiber.carrier.utilization");
    }

    /** Adds up the counters or gauges that have the tags. */
    private double value(String name, String... tags) {
        return search(name).tags(tags).meters().stream()
                .mapToDouble(meter -> meter.measure().iterator().next().getValue())
                .sum();
    }

    private Duration total(String name, String group, String priority) {
        Timer timer = timer(name, group, priority);
        assertThat(timer.count()).isOne();
        return Duration.ofNanos(Math.round(timer.totalTime(NANOSECONDS)));
    }

    private Timer timer(String name, String group, String priority) {
        return search(name).tags("group", group, "priority", priority).timer();
    }

    private RequiredSearch search(String name) {
        return registry.get(name).tag("scheduler", "work");
    }

    private static void awaitWaitOf(Fiber<?> fiber) {
        eventually().until(() -> fiber.timings().orElseThrow().presentWait().compareTo(WAIT) >= 0);
    }

    private static Callable<Object> throwing(RuntimeException failure) {
        return () -> {
            throw failure;
        };
    }
}
