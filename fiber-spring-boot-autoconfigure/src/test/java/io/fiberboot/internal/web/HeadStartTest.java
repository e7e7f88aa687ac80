package io.fiberboot.internal.web;

import static io.fiberboot.testing.Managers.eventually;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.mockito.Mockito.mockingDetails;
import static org.mockito.Mockito.spy;

import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.concurrent.Headroom.Member;
import io.fiberboot.testing.Managers;
import jakarta.servlet.Filter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;

/** What a client can get before the application has had its say. */
class HeadStartTest {
    @RegisterExtension
    final Managers managers = new Managers();

    @Test
    void budgetAllowsASecondAndThenAQuarterOfTheTime() {
        TimeBudget budget = new TimeBudget(2, 0);
        long turn = MILLISECONDS.toNanos(1);
        long spent = 0;
        for (long now = 0; now < SECONDS.toNanos(100); now += turn / 2) {
            if (!budget.isSpent(now)) {
                budget.spend(turn, now);
                spent += turn;
            }
        }

        assertThat(spent / 2).isBetween(SECONDS.toNanos(25), SECONDS.toNanos(27));
    }

    @Test
    void budgetRecoversSoonAfterAnyFlood() {
        TimeBudget budget = new TimeBudget(2, 0);
        budget.spend(SECONDS.toNanos(1000), 0);

        assertThat(budget.isSpent(0)).isTrue();
        assertThat(budget.isSpent(SECONDS.toNanos(1))).isFalse();
    }

    @Test
    void tasksThatKeepComputingUseUpTheHeadStart() {
        FiberManager manager = managers.start(SharedWork.factory(), 1);
        ServerExecutor executor = new ServerExecutor(() -> manager, () -> true);
        AtomicBoolean sawHeadStart = new AtomicBoolean();

        eventually().until(() -> computeWhileAhead(executor), wasAhead -> {
            sawHeadStart.compareAndSet(false, wasAhead);
            return sawHeadStart.get() && !wasAhead;
        });
    }

    private static boolean computeWhileAhead(ServerExecutor executor) {
        CompletableFuture<FiberProperties> task = new CompletableFuture<>();
        AtomicBoolean released = new AtomicBoolean();
        executor.execute(() -> {
            task.complete(FiberContext.active().properties());
            while (!released.get()) {
                Thread.onSpinWait();
            }
        });
        boolean wasAhead = task.join().getEffectivePriority() > 0;
        eventually().until(() -> task.join().getEffectivePriority() == 0);
        released.set(true);
        return wasAhead;
    }

    @Test
    void whereOnlyAProbeCanBeUrgentATaskGetsItsHeadStartOnceItIsKeptWaiting() {
        FiberManager manager = managers.start(SharedWork.factory(), 1);
        ServerExecutor executor = new ServerExecutor(() -> manager, () -> false);
        CountDownLatch computing = new CountDownLatch(1);
        AtomicBoolean released = new AtomicBoolean();
        Fiber<?> equal = manager.spawn(() -> {
            computing.countDown();
            while (!released.get()) {
                Thread.onSpinWait();
            }
        });
        eventually().until(() -> computing.getCount() == 0);

        executor.execute(() -> released.set(true));

        equal.join();
        assertThat(manager.statistics().overtakings()).isOne();
    }

    @Test
    void whereOnlyAProbeCanBeUrgentATaskThatNeedNotWaitGetsNoHeadStart() {
        FiberManager manager = managers.start(SharedWork.factory(), 1);

        // A pause of the machine passes for a wait, and each attempt has a budget of its own.
        eventually().until(() -> !computeWhileAhead(new ServerExecutor(() -> manager, () -> false)));
    }

    @Test
    void requestThatIsRefusedPaysForItsHeadStartAndOneThatIsAcceptedDoesNot() {
        FiberManager manager = managers.start(SharedWork.factory(), 1);

        assertThat(isChargedFor(manager, 0)).isTrue();
        assertThat(isChargedFor(manager, 8)).isFalse();
    }

    private static boolean isChargedFor(FiberManager manager, int capacity) {
        Requests requests = new Requests(manager, capacity, true, new Routes(List.of(), List.of()), null, null);
        Filter filter = FirstFilter.registration(() -> requests).getFilter();
        TimeBudget budget = spy(new TimeBudget(1, System.nanoTime()));
        HeadStart headStart = new HeadStart(budget);
        Runnable request = () -> assertThatNoException()
                .isThrownBy(() ->
                        filter.doFilter(new MockHttpServletRequest(), new MockHttpServletResponse(), (_, _) -> {}));
        manager.fiber()
                .properties(headStart::lendTo)
                .spawn(() -> {
                    headStart.run(request, manager);
                    Caller.yieldNow();
                })
                .join();
        return mockingDetails(budget).getInvocations().stream()
                .anyMatch(call -> call.getMethod().getName().equals("spend"));
    }

    @Test
    void taskLendsNothingToTheFiberThatItJoins() {
        FiberManager manager = managers.start(SharedWork.factory(), 1);
        Supplier<Integer> callee = () -> manager.fiber()
                .priority(-10)
                .spawn(() -> FiberContext.active().properties().getEffectivePriority())
                .join();

        assertThat(CompletableFuture.supplyAsync(callee, new ServerExecutor(() -> manager, () -> true))
                        .join())
                .isEqualTo(-10);
    }

    @Test
    void fullSchedulerStillTakesTheServersTasks() {
        FiberManager manager =
                managers.start(FiberManager.builder(SharedWork.factory()).capacity(1));
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        manager.spawn(release::join);

        new ServerExecutor(() -> manager, () -> true).execute(() -> release.complete(true));

        assertThat(release.join()).isTrue();
    }

    @Test
    void requestsThatAreNotYetClassifiedLeaveRoomForUrgentOnes() {
        for (int priority : new int[] {-10, 0}) {
            RequestLimit limit = new RequestLimit(1024);
            while (limit.tryEnter(new Object(), new Member(priority, null), false)) {
                assertThat(limit.inProgress()).isLessThan(900);
            }

            assertThat(limit.tryEnter(new Object(), new Member(10, null), false))
                    .isTrue();
            assertThat(limit.tryEnter(new Object(), new Member(10, null), true)).isTrue();
        }
    }

    @Test
    void onlySoManyProbesGoFirstAtOnce() {
        Probes probes = new Probes(2);

        assertThat(Stream.generate(probes::tryBegin).limit(100).filter(first -> first))
                .hasSize(32);
        probes.end();
        assertThat(probes.tryBegin()).isTrue();
    }
}
