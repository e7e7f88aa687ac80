package io.fiberboot.fiber;

import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.testing.BuiltIn;
import io.fiberboot.testing.Gate;
import io.fiberboot.testing.Managers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OnCurrentThreadTest {
    @RegisterExtension
    final Managers managers = new Managers();

    private final List<String> log = new CopyOnWriteArrayList<>();

    private void parent(FiberManager manager, Launch launch) {
        Fiber<?> first = manager.fiber().launch(launch).spawn(() -> child("A"));
        log.add("m1");
        Fiber<?> second = manager.fiber().launch(launch).spawn(() -> child("B"));
        log.add("m2");
        first.join();
        second.join();
        log.add("m3");
    }

    private void child(String name) {
        log.add(name + 1);
        ThisFiber.yieldNow();
        log.add(name + 2);
    }

    @ParameterizedTest
    @CsvSource({"POST, m1 m2 A1 B1 A2 B2 m3", "DISPATCH, A1 m1 B1 A2 m2 B2 m3"})
    void launchDecidesWhoGoesOnForAMainContextAndForAFiber(Launch launch, String expected) {
        for (BuiltIn algorithm : BuiltIn.values()) {
            try (FiberManager manager = FiberManager.onCurrentThread(algorithm.create())) {
                parent(manager, launch);
                manager.spawn(() -> parent(manager, launch)).join();
            }
            assertThat(String.join(" ", log)).isEqualTo(expected + " " + expected);
            log.clear();
        }
    }

    @Test
    void dispatchFromOutsideTheManagerPosts() {
        FiberManager manager = managers.start(RoundRobin.factory(), 1);
        try (Gate _ = Gate.hold(manager)) {
            Fiber<?> child = manager.fiber().launch(Launch.DISPATCH).spawn(() -> {});
            assertThat(child.context().remoteReadyIsLinked()).isTrue();
        }
    }

    @Test
    void nothingRunsUntilTheThreadWaitsAndCloseRunsTheRest() {
        try (FiberManager manager = FiberManager.onCurrentThread(new RoundRobin())) {
            manager.spawn(() -> log.add(Thread.currentThread().toString()));
            assertThat(log).isEmpty();
        }
        assertThat(log)
                .singleElement()
                .asString()
                .endsWith("@" + Thread.currentThread().getName());
    }

    @Test
    void everyKindOfWaitRunsTheFibers() throws Exception {
        try (FiberManager manager = FiberManager.onCurrentThread(new RoundRobin())) {
            assertThat(manager.spawn(() -> 1).get()).isEqualTo(1);
            assertThat(manager.spawn(() -> 2).get(1, TimeUnit.MINUTES)).isEqualTo(2);
            assertThat(manager.spawn(() -> 3).thenApply(value -> value + 1).join())
                    .isEqualTo(4);
            ThisFiber.join(CompletableFuture.allOf(manager.spawn(() -> log.add("all"))));
            manager.spawn(() -> log.add("terminated")).terminated().join();
            manager.spawn(() -> log.add("yield"));
            ThisFiber.yieldNow();
            assertThat(log).endsWith("yield");
            manager.spawn(() -> log.add("sleep"));
            ThisFiber.sleep(Duration.ofNanos(1));
            assertThat(log).endsWith("sleep");
            FiberContext main = FiberContext.active();
            manager.spawn(main::setReady);
            main.suspend();
        }
        assertThat(log).containsExactly("all", "terminated", "yield", "sleep");
    }

    @Test
    void aTimedGetGivesUpAndAnInterruptEndsAGet() {
        try (FiberManager manager = FiberManager.onCurrentThread(new RoundRobin())) {
            Fiber<?> parked = manager.spawn(() -> FiberContext.active().suspend());
            assertThatThrownBy(() -> parked.get(5, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);

            Thread host = Thread.currentThread();
            Thread.ofPlatform().start(() -> {
                eventually().until(() -> host.getState() == Thread.State.WAITING);
                host.interrupt();
            });
            assertThatThrownBy(parked::get).isInstanceOf(InterruptedException.class);
            parked.context().setReady();
        }
    }

    @Test
    void joinKeepsAnInterruptForLater() {
        try (FiberManager manager = FiberManager.onCurrentThread(new RoundRobin())) {
            Thread.currentThread().interrupt();
            assertThat(manager.spawn(() -> Thread.currentThread().isInterrupted())
                            .join())
                    .isFalse();
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void theMainContextReachesTheAlgorithmPinned() {
        Fifo recording = new Fifo() {
            @Override
            public void awakened(FiberContext fiber) {
                log.add(fiber.is(ContextType.MAIN) + "/" + fiber.is(ContextType.PINNED));
                super.awakened(fiber);
            }
        };
        try (FiberManager manager = FiberManager.onCurrentThread(recording)) {
            manager.spawn(() -> {}).join();
            assertThat(log).containsExactly("false/false", "true/true");
        }
    }

    @Test
    void joinersWakeInTheOrderThatTheyCame() {
        try (FiberManager manager = FiberManager.onCurrentThread(new RoundRobin())) {
            Fiber<?> last = manager.fiber().priority(-1).spawn(() -> {});
            for (String name : List.of("a", "b", "c")) {
                manager.spawn(() -> {
                    last.join();
                    log.add(name);
                });
            }
        }
        assertThat(log).containsExactly("a", "b", "c");
    }

    @Test
    void onlyAPlatformThreadThatIsNoCarrierYetCanBecomeOne() {
        try (FiberManager manager = FiberManager.onCurrentThread(new RoundRobin())) {
            assertThatThrownBy(() -> FiberManager.onCurrentThread(new RoundRobin()))
                    .hasMessageContaining("already");
            assertThatThrownBy(manager.spawn(() -> FiberManager.onCurrentThread(new RoundRobin()))::join)
                    .hasMessageContaining("platform thread");
        }
    }
}
