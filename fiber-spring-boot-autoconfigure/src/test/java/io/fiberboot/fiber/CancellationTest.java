package io.fiberboot.fiber;

import static io.fiberboot.testing.Managers.awaitState;
import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.testing.Gate;
import io.fiberboot.testing.Managers;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CancellationTest {
    private static final Duration LONG = Duration.ofSeconds(60);

    @RegisterExtension
    final Managers managers = new Managers();

    private FiberManager manager;

    @BeforeEach
    void startManager() {
        manager = managers.start(
                FiberManager.builder(SharedWork.factory()).threads(1).capacity(2));
    }

    private static Object sleepForEver() throws InterruptedException {
        Thread.sleep(Duration.ofDays(1));
        return null;
    }

    @Test
    void aFiberCancelledBeforeItStartsNeverRunsAndFreesItsPlaceAtOnce() {
        AtomicBoolean ran = new AtomicBoolean();
        try (Gate _ = Gate.hold(manager)) {
            for (int round = 0; round < 100; round++) {
                Fiber<?> fiber = manager.spawn(() -> ran.set(true));
                assertThat(fiber.cancel(false)).isTrue();
                assertThat(fiber.terminated()).isDone();
            }
        }
        manager.spawn(() -> {}).join();
        assertThat(ran).isFalse();
    }

    @Test
    void aBuiltInAlgorithmGivesUpACancelledFiberWithoutPickingIt() {
        try (FiberManager hosted = FiberManager.onCurrentThread(new RoundRobin())) {
            Fiber<?> starved = hosted.fiber().priority(-1).spawn(() -> {});
            hosted.spawn(() -> starved.cancel(false)).join();
            assertThat(starved.context().readyIsLinked()).isFalse();
        }
    }

    @Test
    void cancelWithoutAnInterruptLetsTheBodyRunOnButDiscardsItsResult() {
        CountDownLatch release = new CountDownLatch(1);
        AtomicBoolean knew = new AtomicBoolean();
        Fiber<String> fiber = manager.spawn(() -> {
            release.await();
            knew.set(ThisFiber.isCancelled());
            return "late";
        });
        awaitState(fiber, FiberState.BLOCKED);
        assertThat(fiber.cancel(false)).isTrue();
        assertThat(fiber.terminated()).isNotDone();
        release.countDown();
        fiber.terminated().join();
        assertThat(fiber).isCancelled();
        assertThat(knew).isTrue();
    }

    @Test
    void everyCompletionFromOutsideInterrupts() {
        List<Consumer<Fiber<Object>>> ways = List.of(
                fiber -> fiber.cancel(true),
                fiber -> fiber.complete("outside"),
                fiber -> fiber.completeExceptionally(new IOException()),
                fiber -> fiber.completeAsync(() -> "outside"),
                fiber -> fiber.obtrudeValue("outside"),
                fiber -> fiber.orTimeout(1, TimeUnit.MILLISECONDS),
                fiber -> fiber.completeOnTimeout("outside", 1, TimeUnit.MILLISECONDS));
        for (Consumer<Fiber<Object>> way : ways) {
            Fiber<Object> fiber = manager.spawn(CancellationTest::sleepForEver);
            awaitState(fiber, FiberState.BLOCKED);
            way.accept(fiber);
            assertThat(fiber.terminated()).succeedsWithin(LONG);
        }
    }

    @Test
    void aTimeoutFiresEvenWhileEveryCarrierComputes() {
        try (Gate _ = Gate.hold(manager)) {
            Fiber<?> fiber = manager.fiber().timeout(Duration.ofMillis(5)).spawn(() -> {});
            assertThatThrownBy(fiber::get)
                    .hasCauseInstanceOf(TimeoutException.class)
                    .hasMessageContaining("5 ms");
        }
    }

    @Test
    void aTimeoutFiresEvenWhileVirtualThreadsThatAFiberStartedHoldTheirWholePool() {
        Fiber<?> fiber = manager.fiber().timeout(Duration.ofMillis(200)).spawn(() -> {
            Fiber<?> self = ThisFiber.current().orElseThrow();
            for (int index = 0; index < Runtime.getRuntime().availableProcessors() + 4; index++) {
                Thread.startVirtualThread(() -> {
                    while (!self.isDone()) {
                        Thread.onSpinWait();
                    }
                });
            }
            return sleepForEver();
        });
        assertThatThrownBy(fiber::get).hasCauseInstanceOf(TimeoutException.class);
    }

    @Test
    void aSealedFiberCannotBeCancelled() {
        Fiber<String> fiber = manager.spawn(() -> {
            ThisFiber.seal();
            FiberContext.active().suspend();
            return "committed";
        });
        awaitState(fiber, FiberState.BLOCKED);
        assertThat(fiber.cancel(true)).isFalse();
        assertThat(fiber.complete("outside")).isFalse();
        fiber.context().setReady();
        assertThat(fiber.join()).isEqualTo("committed");
    }

    @Test
    void exactlyOneOfSealAndCancelWinsAndNoInterruptSurvivesTheSeal() {
        Random random = new Random(7);
        for (int round = 0; round < 5000; round++) {
            AtomicBoolean committed = new AtomicBoolean();
            AtomicBoolean interrupted = new AtomicBoolean();
            Fiber<?> fiber = manager.spawn(() -> {
                try {
                    ThisFiber.seal();
                    committed.set(true);
                } finally {
                    interrupted.set(Thread.interrupted());
                }
            });
            for (int spins = random.nextInt(300); spins > 0; spins--) {
                Thread.onSpinWait();
            }
            boolean cancelled = fiber.cancel(true);
            fiber.terminated().join();
            assertThat(committed.get()).isNotEqualTo(cancelled);
            assertThat(fiber.isCancelled()).isEqualTo(cancelled);
            assertThat(interrupted).isFalse();
        }
    }

    @Test
    void aChainedStageHoldsNoCapacityAndIsNotCancelledAsItMayBeShared() {
        List<CompletableFuture<String>> stages =
                Stream.generate(CompletableFuture<String>::new).limit(3).toList();
        List<Fiber<String>> fibers = new ArrayList<>();
        for (CompletableFuture<String> stage : stages) {
            fibers.add(manager.fiber().spawnChained(() -> stage));
            fibers.getLast().terminated().join();
        }
        IOException failure = new IOException();
        stages.get(0).complete("later");
        stages.get(1).completeExceptionally(failure);

        assertThat(fibers.get(0).join()).isEqualTo("later");
        assertThat(fibers.get(1).exceptionNow()).isSameAs(failure);
        assertThat(fibers.get(2).cancel(true)).isTrue();
        assertThat(stages.get(2)).isNotDone();
    }

    static Stream<Throwable> refusals() {
        return Stream.of(new OutOfMemoryError(), new UnsupportedOperationException());
    }

    @ParameterizedTest
    @MethodSource("refusals")
    void aStageThatCannotBeFollowedFailsItsFiber(Throwable refusal) {
        CompletionStage<String> stage = mock(_ -> {
            throw refusal;
        });
        Fiber<String> fiber = manager.fiber().spawnChained(() -> stage);

        assertThat(fiber).failsWithin(LONG);
        assertThat(fiber.exceptionNow()).isSameAs(refusal);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReturnedChildIsCancelledUnlessSomeoneElseDependsOnIt(boolean shared) {
        CompletableFuture<Void> trigger = new CompletableFuture<>();
        CompletableFuture<Fiber<String>> spawned = new CompletableFuture<>();
        Fiber<String> parent = manager.fiber().spawnChained(() -> {
            Fiber<String> child = manager.fiber().deferUntil(trigger).spawn(() -> "value");
            spawned.complete(child);
            return child;
        });
        parent.terminated().join();
        Fiber<String> child = spawned.join();
        if (shared) {
            child.thenRun(() -> {});
        }

        assertThat(parent.cancel(true)).isTrue();

        assertThat(child.isCancelled()).isEqualTo(!shared);
        trigger.complete(null);
    }

    @Test
    void theStageOfASealedFiberCannotBeCancelledButCanTimeOut() {
        Fiber<String> fiber = manager.fiber().spawnChained(() -> {
            ThisFiber.seal();
            return new CompletableFuture<String>();
        });
        fiber.terminated().join();
        assertThat(fiber.cancel(true)).isFalse();
        assertThatThrownBy(fiber.orTimeout(1, TimeUnit.MILLISECONDS)::get).hasCauseInstanceOf(TimeoutException.class);
    }

    @Test
    void aTimeoutThatASealRefusedStrikesIfTheFiberGoesOn() {
        for (boolean unseals : List.of(true, false)) {
            Fiber<Object> fiber = manager.fiber().spawnChained(() -> {
                ThisFiber.seal();
                FiberContext.active().suspend();
                if (unseals) {
                    ThisFiber.unseal();
                    sleepForEver();
                }
                return new CompletableFuture<>();
            });
            awaitState(fiber, FiberState.BLOCKED);
            assertThat(fiber.completeExceptionally(new TimeoutException())).isFalse();
            fiber.context().setReady();
            assertThatThrownBy(fiber::get).hasCauseInstanceOf(TimeoutException.class);
        }
    }

    @Test
    void cancelNeverClaimsASealedFiberWhoseStageWasCancelled() {
        CompletableFuture<String> stage = new CompletableFuture<>();
        Fiber<String> fiber = manager.fiber().spawnChained(() -> ThisFiber.seal() ? stage : null);
        fiber.terminated().join();
        stage.cancel(true);
        assertThat(fiber.cancel(true)).isFalse();
    }

    private Fiber<String> link(int left, CompletableFuture<String> last, CountDownLatch built) {
        return manager.fiber().spawnChained(() -> {
            if (left == 0) {
                built.countDown();
                return last;
            }
            return link(left - 1, last, built);
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLongChainOfFibersCompletesAndCancelsWithoutOverflowing(boolean cancels) throws Exception {
        manager = managers.start(SharedWork.factory(), 1);
        CompletableFuture<String> last = new CompletableFuture<>();
        CountDownLatch built = new CountDownLatch(1);
        Fiber<String> first = link(20_000, last, built);
        built.await();
        if (cancels) {
            first.cancel(true);
            eventually().until(() -> manager.fibers().isEmpty());
        } else {
            last.complete("end");
            assertThat(first.get()).isEqualTo("end");
        }
    }

    @Test
    void aDependentStageMayWaitForTheTermination() {
        for (boolean asksEarly : List.of(true, false)) {
            CompletableFuture<Void> trigger = new CompletableFuture<>();
            Fiber<String> fiber = manager.fiber().deferUntil(trigger).spawn(() -> "value");
            Supplier<CompletableFuture<Void>> signal = asksEarly ? fiber.terminated()::copy : fiber::terminated;
            CompletableFuture<Void> waited = fiber.thenRun(() -> signal.get().join());
            trigger.complete(null);
            assertThat(waited).succeedsWithin(LONG);
        }
    }

    @Test
    void aDeferredFiberIsCancelledIfItsTriggerFails() {
        CompletableFuture<Void> trigger = new CompletableFuture<>();
        List<Throwable> ends = new ArrayList<>();
        Fiber<?> fiber =
                manager.fiber().deferUntil(trigger).whenEnded(ends::add).spawn(() -> {});
        trigger.completeExceptionally(new IOException());
        assertThat(fiber).isCancelled();
        assertThat(ends).singleElement().isInstanceOf(CancellationException.class);
    }
}
