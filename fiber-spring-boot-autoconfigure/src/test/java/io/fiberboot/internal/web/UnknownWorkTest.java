package io.fiberboot.internal.web;

import static io.fiberboot.testing.Managers.eventually;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.carrier.RuntimeManager;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Route;
import io.fiberboot.testing.Managers;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a client can get before the application has had its say. */
class UnknownWorkTest {
    @RegisterExtension
    final Managers managers = new Managers();

    private final AtomicBoolean released = new AtomicBoolean();

    @AfterEach
    void release() {
        released.set(true);
    }

    private static ServerExecutor executorOn(FiberManager manager) {
        Requests requests = new Requests(
                manager,
                new RequestLimit(8, 8, 8),
                true,
                new Routes(List.of(), List.of()),
                null,
                null,
                CorsHeaders.NONE);
        return new ServerExecutor(() -> requests);
    }

    private void compute() {
        while (!released.get()) {
            Thread.onSpinWait();
        }
    }

    private Fiber<?> computeAsRequest(FiberManager manager, int priority) {
        AtomicBoolean began = new AtomicBoolean();
        Fiber<?> request = RuntimeManager.of(manager)
                .fiber()
                .attributes(CallAttributes.ofRequest(new Route("flood")).withPriority(priority))
                .spawn(() -> {
                    began.set(true);
                    compute();
                });
        eventually().until(began::get);
        return request;
    }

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

    @ParameterizedTest
    @ValueSource(ints = {-10, 0, 10})
    void tasksGetPastARequestThatComputes(int priority) {
        FiberManager manager = managers.start(SharedWork.factory(), 1);
        ServerExecutor executor = executorOn(manager);
        Fiber<?> request = computeAsRequest(manager, priority);

        AtomicInteger done = new AtomicInteger();
        for (int task = 0; task < 20; task++) {
            executor.execute(done::incrementAndGet);
        }

        eventually().until(() -> done.get() == 20);
        assertThat(request.isDone()).isFalse();
    }

    @Test
    void taskGetsPastAQueueOfItsEqualsUnderAnAlgorithmThatDoesNotShare() {
        FiberManager manager = managers.start(RoundRobin.factory(), 1);
        computeAsRequest(manager, 0);
        AtomicInteger queuedThatRan = new AtomicInteger();
        for (int queued = 0; queued < 100; queued++) {
            manager.spawn(queuedThatRan::incrementAndGet);
        }
        CompletableFuture<Integer> passedBy = CompletableFuture.supplyAsync(queuedThatRan::get, executorOn(manager));
        eventually()
                .until(() -> manager.fibers().stream()
                        .anyMatch(fiber -> fiber.properties().getEffectivePriority() > 0));

        release();

        assertThat(passedBy.join()).isZero();
    }

    @Test
    void taskThatKeepsComputingFallsBackToZero() {
        FiberManager manager = managers.start(SharedWork.factory(), 1);
        computeAsRequest(manager, 10);
        CompletableFuture<FiberProperties> task = new CompletableFuture<>();

        executorOn(manager).execute(() -> {
            task.complete(FiberContext.active().properties());
            compute();
        });

        eventually().until(() -> task.isDone() && task.join().getEffectivePriority() == 0);
    }

    @Test
    void endlessNoiseDoesNotCrowdOutAcceptedWork() {
        FiberManager manager = managers.start(SharedWork.factory(), 1);
        ServerExecutor executor = executorOn(manager);
        for (int client = 0; client < 100; client++) {
            makeNoise(executor);
        }

        Fiber<?> accepted = RuntimeManager.of(manager)
                .fiber()
                .attributes(CallAttributes.ofRequest(new Route("accepted")))
                .spawn(() -> {
                    for (int turn = 0; turn < 1000; turn++) {
                        Caller.yieldNow();
                    }
                });

        eventually().until(accepted::isDone);
    }

    private void makeNoise(ServerExecutor executor) {
        if (!released.get()) {
            executor.execute(() -> makeNoise(executor));
        }
    }

    @Test
    void nextRequestOnAConnectionKeepsNothingOfTheLast() {
        ServerExecutor executor = executorOn(managers.start(SharedWork.factory(), 1));
        Supplier<List<CallAttributes>> twoRequests = () -> {
            CallAttributes atFirst = Caller.attributes();
            Caller.requeueWith(
                    CallAttributes.ofRequest(new Route("last")).withPriority(-3).withDeadline(System.nanoTime()), true);
            executor.beforeRequest();
            return List.of(atFirst, Caller.attributes());
        };

        List<CallAttributes> seen =
                CompletableFuture.supplyAsync(twoRequests, executor).join();

        assertThat(seen.getLast()).isEqualTo(seen.getFirst());
        assertThat(seen.getLast().route()).hasToString("server");
    }

    @Test
    void taskPassesOnNothingOfWhatItHasBorrowed() {
        FiberManager manager = managers.start(SharedWork.factory(), 1);
        computeAsRequest(manager, 10);
        Supplier<List<Integer>> priorities = () -> List.of(
                FiberContext.active().properties().getEffectivePriority(),
                manager.spawn(() -> {}).properties().getEffectivePriority());

        assertThat(CompletableFuture.supplyAsync(priorities, executorOn(manager))
                        .join())
                .containsExactly(0, 0);
    }

    @Test
    void fullSchedulerStillTakesTheServersTasks() {
        FiberManager manager =
                managers.start(FiberManager.builder(SharedWork.factory()).capacity(1));
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        manager.spawn(release::join);

        executorOn(manager).execute(() -> release.complete(true));

        assertThat(release.join()).isTrue();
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
