package io.fiberboot.fiber;

import static io.fiberboot.testing.Managers.awaitState;
import static io.fiberboot.testing.Managers.eventually;
import static io.fiberboot.testing.Managers.threadsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.internal.carrier.ManagerSettings;
import io.fiberboot.internal.concurrent.Alarm;
import io.fiberboot.internal.concurrent.Timers;
import io.fiberboot.internal.support.Drain;
import io.fiberboot.testing.ForkedJvm;
import io.fiberboot.testing.Gate;
import io.fiberboot.testing.Managers;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FiberManagerTest {
    private static final Duration LONG = Duration.ofSeconds(60);

    @RegisterExtension
    final Managers managers = new Managers();

    private static void assertRefuses(FiberManager manager, Reason reason) {
        assertThatThrownBy(() -> manager.spawn(() -> {}))
                .isInstanceOfSatisfying(
                        FiberRejectedException.class,
                        e -> assertThat(e.reason()).isEqualTo(reason))
                .hasMessageContaining(manager.name());
    }

    @Test
    void aSpawnBeyondTheCapacityIsRefusedAndWhatWasAcceptedRuns() {
        FiberManager manager = managers.start(
                FiberManager.builder(SharedWork.factory()).threads(1).capacity(3));
        List<Fiber<Integer>> accepted;
        try (Gate _ = Gate.hold(manager)) {
            accepted = List.of(manager.spawn(() -> 1), manager.spawn(() -> 2));
            assertRefuses(manager, Reason.CAPACITY);
        }
        assertThat(accepted).extracting(Fiber::join).containsExactly(1, 2);
    }

    @Test
    void aFibersPlaceIsFreeBeforeItsFutureCompletes() {
        FiberManager manager = managers.start(
                FiberManager.builder(SharedWork.factory()).threads(2).capacity(1));
        for (int round = 0; round < 2000; round++) {
            assertThat(manager.spawn(() -> 1)
                            .thenCompose(one -> manager.spawn(() -> one + 1))
                            .join())
                    .isEqualTo(2);
        }
    }

    @Test
    void aFinishedFiberDoesNotKeepItsThread() {
        Fiber<WeakReference<Thread>> fiber =
                managers.start(SharedWork.factory(), 1).spawn(() -> new WeakReference<>(Thread.currentThread()));

        eventually().until(() -> {
            System.gc();
            return fiber.join().refersTo(null);
        });
        assertThat(fiber.stackTrace()).isEmpty();
    }

    @Test
    void oneFactoryGivesEachManagerAQueueOfItsOwn() {
        FiberManager blocked = managers.start(SharedWork.factory(), 1);
        FiberManager free = managers.start(SharedWork.factory(), 1);
        try (Gate _ = Gate.hold(blocked)) {
            Fiber<?> waiting = blocked.spawn(() -> {});
            free.spawn(() -> {}).join();
            assertThat(waiting).isNotDone();
        }
    }

    @Test
    void aFiberCanNeitherCloseItsManagerNorJoinItself() {
        FiberManager manager = managers.start(RoundRobin.factory(), 1);
        assertThatThrownBy(manager.spawn(manager::close)::join).hasMessageContaining("wait for itself");
        assertThatThrownBy(manager.spawn(() -> ThisFiber.current().orElseThrow().join())::join)
                .hasMessageContaining("wait for itself");
    }

    @Test
    void aDecoratorWrapsOnTheCallerAndCannotLoseTheFuture() {
        ThreadLocal<String> tenant = new ThreadLocal<>();
        FiberManager manager =
                managers.start(FiberManager.builder(RoundRobin.factory()).decorator(body -> {
                    String captured = tenant.get();
                    return () -> {
                        tenant.set(captured);
                        body.run();
                    };
                }));
        tenant.set("acme");
        assertThat(manager.spawn(tenant::get).join()).isEqualTo("acme");
        assertThatThrownBy(manager.fiber().decorator(_ -> () -> {}).spawn(() -> {})::join)
                .hasMessageContaining("without running the task");
    }

    @Test
    void aDrainRefusesOutsidersTakesChildrenOfInsidersAndCanBeCalledOff() throws Exception {
        FiberManager first = managers.start(RoundRobin.factory(), 1);
        FiberManager second = managers.start(RoundRobin.factory(), 1);
        AtomicInteger hops = new AtomicInteger();
        Fiber<?> start = first.spawn(() -> {
            FiberContext.active().suspend();
            hop(second, first, hops);
        });
        Drain drain = Drain.begin(List.of(first, second));
        assertRefuses(second, Reason.SHUTDOWN);
        assertThat(drain.await(Duration.ofMillis(1))).isFalse();

        start.context().setReady();
        assertThat(drain.await(LONG)).isTrue();
        assertThat(hops).hasValue(5000);

        drain.reopen();
        assertThat(second.spawn(() -> "open").join()).isEqualTo("open");
    }

    private static void hop(FiberManager to, FiberManager back, AtomicInteger hops) {
        if (hops.incrementAndGet() < 5000) {
            to.spawn(() -> hop(back, to, hops));
        }
    }

    @Test
    void closeNowCompletesEveryFutureAndALateWakeUpStillRuns() {
        FiberManager manager = managers.start(RoundRobin.factory(), 1);
        Semaphore late = new Semaphore(0);
        CompletableFuture<String> continued = new CompletableFuture<>();
        Fiber<?> stubborn = manager.spawn(() -> {
            late.acquireUninterruptibly();
            Thread.interrupted();
            ThisFiber.sleep(Duration.ofMillis(1));
            return continued.complete(Thread.currentThread().toString());
        });
        awaitState(stubborn, FiberState.BLOCKED);
        Gate.hold(manager);
        Fiber<?> queued = manager.spawn(() -> {});

        manager.closeNow();
        assertThat(List.of(stubborn, queued)).allMatch(Fiber::isCancelled);
        assertRefuses(manager, Reason.SHUTDOWN);
        eventually().until(() -> threadsOf(manager).isEmpty());
        late.release();
        assertThat(continued.join()).contains("fiber-fallback");
    }

    @RepeatedTest(10)
    void closeNowStartsNothingOnTheCarrierThatItFrees() {
        FiberManager manager = managers.start(RoundRobin.factory(), 1);
        Gate.hold(manager);
        AtomicInteger started = new AtomicInteger();
        for (int i = 0; i < 2000; i++) {
            manager.spawn(started::incrementAndGet);
        }

        manager.closeNow();

        eventually().until(() -> manager.fibers().isEmpty());
        assertThat(started).hasValue(0);
    }

    @Test
    void threadsOnDemandLeaveWhenIdleAndComeBack() {
        FiberManager manager = managers.start(
                new ManagerSettings(SharedWork.factory()).threads(2).threadsOnDemand());
        for (int round = 0; round < 3; round++) {
            assertThat(manager.spawn(() -> "ran").join()).isEqualTo("ran");
            eventually().until(() -> threadsOf(manager).isEmpty());
        }
    }

    @Test
    void unfinishedWorkKeepsTheJvmAliveAndAnIdleManagerDoesNot() throws Exception {
        assertThat(ForkedJvm.run(MainReturns.class)).isEqualToIgnoringNewLines("finished");
    }

    static final class MainReturns {
        public static void main(String[] arguments) {
            Thread main = Thread.currentThread();
            FiberManager.builder(SharedWork.factory()).build().spawn(() -> {
                main.join();
                ThisFiber.sleep(Duration.ofMillis(500));
                System.out.println("finished");
                return null;
            });
        }
    }

    @Test
    void alarmsRingInTheOrderOfTheirDeadlinesAndCancelledOnesNever() {
        Timers timers = new Timers();
        Random random = new Random(3);
        long past = System.nanoTime() - 1_000_000;
        List<Long> rung = new ArrayList<>();
        List<Alarm> alarms = new ArrayList<>();
        for (int index = 0; index < 2000; index++) {
            long deadline = past + random.nextInt(1_000_000);
            alarms.add(timers.set(deadline, () -> rung.add(deadline)));
            if (random.nextInt(3) == 0) {
                alarms.remove(random.nextInt(alarms.size())).cancel();
            }
        }
        timers.expire();
        assertThat(rung)
                .isEqualTo(alarms.stream().map(alarm -> alarm.deadline).sorted().toList());
        assertThat(timers.nextDeadline()).isEqualTo(Algorithm.NO_DEADLINE);
    }
}
