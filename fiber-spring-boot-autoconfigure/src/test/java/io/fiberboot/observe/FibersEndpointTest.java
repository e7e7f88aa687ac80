package io.fiberboot.observe;

import static io.fiberboot.observe.ObservedScheduler.oneThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.fiber.ThreadPriority;
import io.fiberboot.scheduler.GroupLimits;
import io.fiberboot.testing.Gate;
import io.fiberboot.testing.Managers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FibersEndpointTest {
    @AutoClose
    private final ObservedScheduler work =
            new ObservedScheduler(oneThread().capacity(50), GroupLimits.of(1).withMaxWait(Duration.ofHours(1)));

    private final FibersEndpoint endpoint = new FibersEndpoint(work.schedulers, List::of, true);

    @Test
    void showsPolicyCarriersAndGroups() {
        work.holdPermit();
        work.exports.scheduleTask(() -> {});
        try (Gate _ = Gate.hold(work.manager.fiber().name("gate"))) {
            FibersEndpoint.Overview overview = endpoint.fibers(null, null, FiberState.RUNNING, null, null);

            SchedulerDescriptor scheduler = overview.schedulers().getFirst();
            assertThat(scheduler.policy())
                    .isEqualTo(new SchedulerDescriptor.Policy(
                            RoundRobin.class.getName(), 1, 50, 256, ThreadPriority.NORMAL, 1.0));
            assertThat(scheduler.groups())
                    .containsExactly(new SchedulerDescriptor.Group("exports", 1, 1, 1, 100_000, 3_600_000.0));
            assertThat(List.of(scheduler.unfinished(), scheduler.admitted())).containsExactly(3, 2);
            assertThat(overview.fibers()).map(FiberDescriptor::name).containsExactly("gate");
            assertThat(scheduler.carriers())
                    .map(SchedulerDescriptor.Carrier::running)
                    .containsExactly(overview.fibers().getFirst().id());
        }
    }

    @Test
    void showsAManagerThatHasNoScheduler() {
        FibersEndpoint bare =
                new FibersEndpoint(new FiberSchedulers(Map.of(), Map.of("bare", work.manager)), List::of, false);

        assertThat(bare.fibers("bare", null, null, null, null)
                        .schedulers()
                        .getFirst()
                        .policy())
                .isEqualTo(new SchedulerDescriptor.Policy(RoundRobin.class.getName(), 1, 50, null, null, null));
    }

    @Test
    void listsOnlyTheOldestOfAHundredThousand() {
        work.holdPermit();
        List<Long> ids = Stream.generate(
                        () -> work.exports.scheduleTask(() -> {}).id())
                .limit(100_000)
                .toList();

        FibersEndpoint.Overview overview = endpoint.fibers(null, "exports", FiberState.ADMITTING, null, null);

        assertThat(overview.matching()).isEqualTo(100_000);
        assertThat(overview.fibers()).map(FiberDescriptor::id).isEqualTo(ids.subList(0, 100));
        assertThat(endpoint.fibers(null, null, null, 0, null).fibers()).isEmpty();
        assertThat(endpoint.fibers(null, "none", null, null, null).matching()).isZero();
        assertThat(endpoint.fibers(null, "Exports", FiberState.ADMITTING, null, null)
                        .matching())
                .isEqualTo(overview.matching());
        assertThatThrownBy(() -> endpoint.fibers(null, "export", null, null, null))
                .hasMessageContaining("exports");
    }

    @Test
    void fiberInTheInboxIsShownAsReady() {
        try (Gate _ = Gate.hold(work.manager)) {
            Fiber<?> fiber = work.manager.spawn(() -> {});

            assertThat(endpoint.fibers(null, null, FiberState.READY, null, null).fibers())
                    .map(FiberDescriptor::id)
                    .containsExactly(fiber.id());
        }
    }

    @Test
    void cancellingASealedFiberIsAConflict() {
        CompletableFuture<String> commit = new CompletableFuture<>();
        Fiber<String> fiber = work.manager.spawn(() -> {
            ThisFiber.seal();
            return commit.get();
        });
        Managers.awaitState(fiber, FiberState.BLOCKED);

        assertThat(endpoint.cancel(fiber.id()).getStatus()).isEqualTo(409);
        commit.complete("committed");
        assertThat(fiber.join()).isEqualTo("committed");
    }
}
