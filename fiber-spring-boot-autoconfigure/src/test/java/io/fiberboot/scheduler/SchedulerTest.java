package io.fiberboot.scheduler;

import static io.fiberboot.testing.Managers.awaitState;
import static io.fiberboot.testing.Managers.eventually;
import static io.fiberboot.testing.Managers.threadsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.testing.ForkedJvm;
import io.fiberboot.testing.LogRecords;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class SchedulerTest {
    private static final SchedulerPolicy ONE_THREAD =
            SchedulerPolicy.builder().threads(1).build();
    private static final Duration LONG = Duration.ofSeconds(60);

    private static CompletableFuture<Boolean> destructionOf(Scheduler scheduler) {
        CompletableFuture<Boolean> destroyed = new CompletableFuture<>();
        scheduler.registerShutdownEvent(() -> destroyed.complete(true));
        return destroyed;
    }

    private static void assertMistake(Runnable call, String mistake) {
        assertThatThrownBy(call::run).isInstanceOf(IllegalStateException.class).hasMessageContaining(mistake);
    }

    @Test
    void aCreatedSchedulerIsNotAttachedAndDescribesItself() {
        SchedulerPolicy policy = SchedulerPolicy.builder().threads(3).build();
        Scheduler scheduler = Scheduler.create(policy);
        assertThat(CurrentScheduler.id()).isEqualTo(-1);
        assertThat(CurrentScheduler.numberOfVirtualProcessors()).isEqualTo(-1);
        assertThat(scheduler.policy()).isSameAs(policy);
        assertThat(policy.algorithm()).isSameAs(RoundRobin.factory());
        try (var _ = scheduler.attach()) {
            assertThat(CurrentScheduler.numberOfVirtualProcessors()).isEqualTo(3);
            assertThat(CurrentScheduler.policy()).isSameAs(policy);
            assertThat(CurrentScheduler.createScheduleGroup().id())
                    .isNotEqualTo(scheduler.createScheduleGroup().id());
        }
        assertThat(scheduler.release()).isZero();
    }

    @Test
    void aPolicyIsCheckedAsItIsBuilt() {
        assertThatThrownBy(() -> SchedulerPolicy.builder().threads(0).build()).hasMessageContaining("threads");
        assertThatThrownBy(() -> SchedulerPolicy.builder().capacity(0).build()).hasMessageContaining("capacity");
        assertThatThrownBy(() -> SchedulerPolicy.builder().spareThreads(-1).build())
                .hasMessageContaining("spare-threads");
    }

    @Test
    void destructionWaitsForBlockedTasksAndTheirChildren() {
        Scheduler scheduler = Scheduler.create(ONE_THREAD);
        CompletableFuture<Boolean> destroyed = destructionOf(scheduler);
        AtomicBoolean childRan = new AtomicBoolean();
        Fiber<?> task = scheduler.scheduleTask(() -> {
            FiberContext.active().suspend();
            CurrentScheduler.scheduleTask(() -> childRan.set(true));
        });
        awaitState(task, FiberState.BLOCKED);
        assertThat(scheduler.release()).isZero();

        assertMistake(scheduler::reference, "count is zero");
        assertMistake(scheduler::attach, "count is zero");
        assertMistake(scheduler::createScheduleGroup, "count is zero");
        assertThatThrownBy(() -> scheduler.scheduleTask(() -> {}))
                .isInstanceOf(RejectedExecutionException.class)
                .hasMessageContaining("released");
        assertThat(destroyed).isNotDone();

        task.context().setReady();
        assertThat(destroyed).succeedsWithin(LONG);
        assertThat(childRan).isTrue();
        assertThat(destructionOf(scheduler)).isDone();
        eventually().until(() -> threadsOf(scheduler.manager()).isEmpty());
    }

    @Test
    void itsOwnTaskRevivesItFromZero() {
        Scheduler scheduler = Scheduler.create(ONE_THREAD);
        Fiber<Integer> reviver = scheduler.manager().spawn(() -> {
            FiberContext.active().suspend();
            return CurrentScheduler.get().reference();
        });
        scheduler.release();
        reviver.context().setReady();
        assertThat(reviver.join()).isEqualTo(1);
        eventually().until(() -> scheduler.manager().fibers().isEmpty());

        assertThat(scheduler.scheduleTask(() -> {})).succeedsWithin(LONG);
        scheduler.release();
        assertThat(destructionOf(scheduler)).succeedsWithin(LONG);
    }

    @Test
    void aFailingShutdownEventStopsNoOther() {
        Scheduler scheduler = CurrentScheduler.create(ONE_THREAD);
        CountDownLatch fired = new CountDownLatch(3);
        for (int event = 0; event < 3; event++) {
            CurrentScheduler.registerShutdownEvent(() -> {
                fired.countDown();
                throw new IllegalStateException("expected by the test");
            });
        }
        CurrentScheduler.detach();
        eventually().until(() -> fired.getCount() == 0);
        assertThat(scheduler.manager().isTerminated()).isTrue();
    }

    @Test
    void eachMistakeIsNamed() {
        assertMistake(CurrentScheduler::detach, "no scheduler is attached");
        assertMistake(() -> CurrentScheduler.registerShutdownEvent(() -> {}), "no scheduler is attached");
        Scheduler scheduler = CurrentScheduler.create(ONE_THREAD);
        try {
            assertMistake(scheduler::attach, "already the current scheduler");
            assertMistake(scheduler::release, "pairs with no create or reference");
            scheduler
                    .scheduleTask(() -> {
                        assertMistake(scheduler::attach, "already the current scheduler");
                        assertMistake(CurrentScheduler::detach, "fiber's own scheduler");
                    })
                    .join();
        } finally {
            CurrentScheduler.detach();
        }
    }

    @Test
    void eachFiberHasItsOwnStackAndIsDetachedWithAWarningAtItsEnd() {
        Scheduler own = Scheduler.create(ONE_THREAD);
        Scheduler other = Scheduler.create(ONE_THREAD);
        try (LogRecords log = new LogRecords()) {
            Fiber<List<Scheduler>> careless = own.manager().spawn(() -> {
                other.attach();
                return List.of(
                        CurrentScheduler.get(),
                        own.manager().spawn(CurrentScheduler::get).join());
            });
            assertThat(careless.join()).containsExactly(other, own);
            assertThat(log.containing("ended while " + other + " was attached")).hasSize(1);
        }
        assertThat(other.release()).isZero();
        assertThat(own.release()).isZero();
    }

    @Test
    void theLifecycleWalkThroughInAFreshJvm() throws Exception {
        assertThat(ForkedJvm.run(WalkThrough.class).lines()).containsExactly("0", "1", "0", "0", "2", "0");
    }

    static final class WalkThrough {
        private static void report() {
            CurrentScheduler.scheduleTask(() -> System.out.println(CurrentScheduler.id()))
                    .join();
        }

        public static void main(String[] arguments) {
            report();
            CurrentScheduler.create(ONE_THREAD);
            report();
            CurrentScheduler.detach();
            report();

            Scheduler second = Scheduler.create(ONE_THREAD);
            report();
            second.attach();
            report();
            CurrentScheduler.detach();
            second.release();
            report();
        }
    }

    @Test
    void theDefaultFollowsItsPolicyBelongsToTheRuntimeAndHoldsNoThreadWhileIdle() throws Exception {
        assertThat(ForkedJvm.run(DefaultPolicy.class)).isEqualToIgnoringNewLines("5 threads");
        assertThat(ForkedJvm.run(DefaultPolicy.class, "-Dreset=true", "-XX:ActiveProcessorCount=3"))
                .isEqualToIgnoringNewLines("3 threads");
    }

    static final class DefaultPolicy {
        public static void main(String[] arguments) {
            Scheduler.setDefaultSchedulerPolicy(
                    SchedulerPolicy.builder().threads(5).build());
            if (Boolean.getBoolean("reset")) {
                Scheduler.resetDefaultSchedulerPolicy();
            }
            Scheduler scheduler = CurrentScheduler.get();
            assertThat(CurrentScheduler.find()).isEmpty();
            assertThat(CompletableFuture.supplyAsync(CurrentScheduler::id).join())
                    .isEqualTo(-1);
            assertMistake(() -> Scheduler.setDefaultSchedulerPolicy(ONE_THREAD), "exists already");
            assertMistake(CurrentScheduler::detach, "attached implicitly");
            assertMistake(scheduler::release, "belongs to the runtime");
            scheduler.scheduleTask(() -> {}).join();
            eventually().until(() -> threadsOf(scheduler.manager()).isEmpty());
            CurrentScheduler.scheduleTask(
                    () -> System.out.println(CurrentScheduler.numberOfVirtualProcessors() + " threads"));
        }
    }
}
