package io.fiberboot.fiber;

import static io.fiberboot.testing.Managers.awaitState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.testing.Gate;
import io.fiberboot.testing.Managers;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FiberContextTest {
    @RegisterExtension
    final Managers managers = new Managers();

    private static Set<ContextType> typesOf(FiberContext context) {
        return Arrays.stream(ContextType.values()).filter(context::is).collect(Collectors.toSet());
    }

    private static void assertBreaks(Runnable call, String rule) {
        assertThatThrownBy(call::run).isInstanceOf(IllegalStateException.class).hasMessageContaining(rule);
    }

    @Test
    void theActiveContextHasTheTypeOfWhoeverRuns() {
        AtomicReference<FiberContext> inAlgorithm = new AtomicReference<>();
        FiberManager manager = managers.start(
                AlgorithmFactory.perThread(() -> new Fifo() {
                    @Override
                    public void awakened(FiberContext fiber) {
                        inAlgorithm.set(FiberContext.active());
                        super.awakened(fiber);
                    }
                }),
                1);
        Fiber<FiberContext> worker = manager.spawn(FiberContext::active);
        Fiber<FiberContext> pinned = manager.fiber().pinned().spawn(FiberContext::active);

        assertThat(worker.join()).isSameAs(worker.context()).isLessThan(pinned.join());
        assertThat(worker.id()).isLessThan(pinned.id());
        assertThat(typesOf(worker.join())).containsOnly(ContextType.WORKER);
        assertThat(typesOf(pinned.join())).containsOnly(ContextType.WORKER, ContextType.PINNED);
        assertThat(typesOf(inAlgorithm.get())).containsOnly(ContextType.DISPATCHER, ContextType.PINNED);
        assertThat(typesOf(FiberContext.active())).containsOnly(ContextType.MAIN, ContextType.PINNED);
    }

    @Test
    void aFiberIsStillKnownAfterReplacingItsExceptionHandler() {
        Fiber<FiberContext> fiber = managers.start(SharedWork.factory(), 2).spawn(() -> {
            Thread.currentThread().setUncaughtExceptionHandler((_, _) -> {});
            ThisFiber.sleep(Duration.ofMillis(1));
            return FiberContext.active();
        });
        assertThat(fiber.join()).isSameAs(fiber.context());
    }

    @Test
    void aFiberPassesThroughItsStates() {
        FiberManager manager = managers.start(RoundRobin.factory(), 1);
        CompletableFuture<Void> trigger = new CompletableFuture<>();
        Fiber<FiberState> fiber = manager.fiber().deferUntil(trigger).spawn(() -> {
            FiberContext.active().suspend();
            return ThisFiber.current().orElseThrow().fiberState();
        });
        assertThat(fiber.fiberState()).isEqualTo(FiberState.ADMITTING);
        try (Gate _ = Gate.hold(manager)) {
            trigger.complete(null);
            assertThat(fiber.context().remoteReadyIsLinked()).isTrue();
        }
        awaitState(fiber, FiberState.BLOCKED);
        assertThat(fiber.context().remoteReadyIsLinked()).isFalse();
        assertThat(fiber.context().isTerminated()).isFalse();
        fiber.context().setReady();
        assertThat(fiber.join()).isEqualTo(FiberState.RUNNING);
        assertThat(fiber.context().isTerminated()).isTrue();
    }

    @Test
    void setReadyDoesNotSwitchAndIsKeptIfItComesFirst() {
        List<String> log = new ArrayList<>();
        try (FiberManager manager = FiberManager.onCurrentThread(new RoundRobin())) {
            Fiber<?> sleeper = manager.fiber().priority(9).spawn(() -> {
                FiberContext self = FiberContext.active();
                self.setReady();
                self.suspend();
                log.add("early");
                self.suspend();
                log.add("woken");
            });
            manager.spawn(() -> {
                sleeper.context().setReady();
                log.add("waker goes on");
            });
        }
        assertThat(log).containsExactly("early", "waker goes on", "woken");
    }

    @Test
    void suspendOutlastsAPlainInterruptButNotACancellation() {
        FiberManager manager = managers.start(RoundRobin.factory(), 1);
        CompletableFuture<Boolean> keptInterrupt = new CompletableFuture<>();
        Fiber<?> fiber = manager.spawn(() -> {
            Thread.currentThread().interrupt();
            FiberContext.active().suspend();
            keptInterrupt.complete(Thread.interrupted());
            FiberContext.active().suspend();
        });
        awaitState(fiber, FiberState.BLOCKED);
        assertThat(keptInterrupt).isNotDone();
        fiber.context().setReady();
        assertThat(keptInterrupt.join()).isTrue();
        fiber.cancel(true);
        assertThat(fiber.terminated()).succeedsWithin(Duration.ofSeconds(60));
    }

    @Test
    void aReadyQueueLinksAndUnlinksAnywhere() {
        Fifo algorithm = new Fifo();
        List<String> log = new ArrayList<>();
        try (FiberManager manager = FiberManager.onCurrentThread(algorithm)) {
            List<FiberContext> queued = new ArrayList<>();
            Fiber<?> shuffler = manager.spawn(() -> {
                FiberContext middle = queued.get(1);
                assertBreaks(() -> middle.readyLink(algorithm.ready), "already linked");
                middle.readyUnlink();
                assertThat(middle.readyIsLinked()).isFalse();
                assertBreaks(middle::readyUnlink, "not linked");
                middle.readyLink(algorithm.ready);
                assertThat(algorithm.ready.size()).isEqualTo(3);
                assertBreaks(() -> FiberContext.active().readyLink(algorithm.ready), "not ready");
            });
            Stream.of("a", "b", "c")
                    .forEach(name ->
                            queued.add(manager.spawn(() -> log.add(name)).context()));
            shuffler.join();
        }
        assertThat(log).containsExactly("a", "c", "b");
    }

    @Test
    void aWaitQueueKeepsItsOrderAndHearsOfChanges() {
        List<FiberContext> changed = new ArrayList<>();
        WaitQueue queue = new WaitQueue() {
            @Override
            protected void propertyChange(FiberContext waiter) {
                changed.add(waiter);
            }
        };
        try (FiberManager manager = FiberManager.onCurrentThread(new RoundRobin())) {
            Runnable wait = () -> {
                FiberContext.active().waitLink(queue);
                FiberContext.active().suspend();
            };
            FiberContext first = manager.spawn(wait).context();
            FiberContext second = manager.spawn(wait).context();
            ThisFiber.yieldNow();
            assertThat(queue.size()).isEqualTo(2);
            assertBreaks(() -> first.waitLink(queue), "already linked");
            second.properties().setPriority(1);
            assertThat(changed).containsExactly(second);
            assertThat(queue.poll()).isSameAs(first);
            assertThat(first.waitIsLinked()).isFalse();
            assertBreaks(first::waitUnlink, "not linked");
            second.waitUnlink();
            assertThat(queue.isEmpty()).isTrue();
            assertBreaks(first::suspend, "not the running context");
            first.setReady();
            second.setReady();
        }
    }

    @Test
    void detachAndAttachNameTheRuleThatIsBroken() {
        AtomicReference<Consumer<FiberContext>> probe = new AtomicReference<>();
        Fifo probing = new Fifo() {
            @Override
            public void awakened(FiberContext fiber) {
                Optional.ofNullable(probe.getAndSet(null)).ifPresent(check -> check.accept(fiber));
                super.awakened(fiber);
            }
        };
        try (FiberManager manager = FiberManager.onCurrentThread(probing)) {
            FiberContext ended = manager.spawn(FiberContext::active).join();
            Fiber<?> blocked = manager.spawn(() -> FiberContext.active().suspend());
            ThisFiber.yieldNow();
            probe.set(fiber -> {
                FiberContext dispatcher = FiberContext.active();
                assertBreaks(() -> dispatcher.attach(fiber), "already attached");
                fiber.readyLink(probing.ready);
                assertBreaks(fiber::detach, "linked");
                fiber.readyUnlink();
                fiber.detach();
                assertBreaks(fiber::detach, "already detached");
                fiber.readyLink(probing.ready);
                assertBreaks(() -> dispatcher.attach(fiber), "linked");
                fiber.readyUnlink();
                dispatcher.attach(fiber);
                assertBreaks(ended::detach, "ended");
                assertBreaks(() -> dispatcher.attach(ended), "ended");
                assertBreaks(blocked.context()::detach, "blocked");
                assertBreaks(() -> dispatcher.attach(blocked.context()), "blocked");
                assertBreaks(dispatcher::detach, "pinned");
                assertBreaks(dispatcher::suspend, "only in suspendUntil");
            });
            manager.spawn(() -> assertBreaks(FiberContext.active()::detach, "running"))
                    .join();
            probe.set(fiber -> {
                assertBreaks(fiber::detach, "pinned");
                assertBreaks(() -> FiberContext.active().attach(fiber), "pinned");
            });
            manager.fiber().pinned().spawn(() -> {}).join();
            assertThat(probe).hasNullValue();
            blocked.context().setReady();
        }
    }

    @Test
    void aCompletedFiberHasPropertiesThatDoNothing() {
        Fiber<String> fiber = Fiber.completed("done");
        fiber.properties().setPriority(3);
        assertThat(fiber).isCompletedWithValue("done");
        assertThat(fiber.context().isTerminated()).isTrue();
        assertThat(fiber.terminated()).isDone();
        assertThat(fiber.cancel(true)).isFalse();
        assertThat(Fiber.failed(new IOException())).isCompletedExceptionally();
    }
}
