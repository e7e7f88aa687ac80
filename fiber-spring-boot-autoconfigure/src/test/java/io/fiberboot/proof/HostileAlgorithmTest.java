package io.fiberboot.proof;

import static io.fiberboot.testing.Managers.awaitState;
import static io.fiberboot.testing.Managers.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.fiber.AlgorithmFactory;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.testing.Gate;
import io.fiberboot.testing.Managers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** After each test, {@link Managers} checks that the failed manager closes and leaves no fiber, count or thread. */
class HostileAlgorithmTest {
    enum Method {
        NEW_PROPERTIES,
        AWAKENED,
        PICK_NEXT,
        HAS_READY_FIBERS,
        PROPERTY_CHANGE,
        REMOVE,
        SUSPEND_UNTIL,
        WAKE_UP
    }

    @RegisterExtension
    final Managers managers = new Managers();

    private final FiberManager bystander = managers.start(RoundRobin.factory(), 1);
    private final Error fault = new InternalError("planted");
    private final AtomicInteger cleanedUp = new AtomicInteger();
    private volatile Method throwing;
    private volatile UnaryOperator<FiberContext> tamper = UnaryOperator.identity();

    static Stream<Arguments> methodsAndThreads() {
        return Arrays.stream(Method.values()).flatMap(method -> Stream.of(1, 2).map(n -> Arguments.of(method, n)));
    }

    @AfterEach
    void otherSchedulersAndTheThreadsOfTheJdkStillWork() throws Exception {
        Object monitor = new Object();
        Fiber<String> fiber = bystander.spawn(() -> {
            awaitTimeout(monitor);
            return "woken";
        });

        assertThat(fiber.get(30, SECONDS)).isEqualTo("woken");
        assertThat(bystander.failure()).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("methodsAndThreads")
    void throwingMethodFailsEveryUnfinishedFiberWithTheCause(Method method, int threads) throws Exception {
        FiberManager manager = start(threads);
        List<Fiber<?>> waiting = spawnWaitersOfEveryKind(manager);
        Fiber<Throwable> joiner =
                bystander.spawn(() -> waiting.getFirst().handle((_, e) -> e).join());

        throwing = method;
        provokeUntilFailed(manager);

        for (Fiber<?> fiber : waiting) {
            assertFailedByAlgorithm(fiber, "planted");
            assertThat(fiber.exceptionNow()).hasCause(fault);
            fiber.terminated().get(30, SECONDS);
        }
        assertThat(cleanedUp).as("started bodies that ran to their end").hasValue(3);
        assertThat(joiner.get(30, SECONDS)).hasCause(fault);
        assertThatExceptionOfType(FiberRejectedException.class)
                .isThrownBy(() -> manager.spawn(() -> {}))
                .withCause(fault)
                .extracting(FiberRejectedException::reason)
                .isEqualTo(FiberRejectedException.Reason.ALGORITHM_FAILED);
    }

    @ParameterizedTest
    @EnumSource(names = {"AWAKENED", "PICK_NEXT", "HAS_READY_FIBERS", "SUSPEND_UNTIL"})
    void throwingMethodEndsTheJoinOfAThreadThatIsItsOwnCarrier(Method method) {
        try (FiberManager manager = FiberManager.onCurrentThread(new Hostile())) {
            Fiber<?> fiber = manager.spawn(this::sleepForEver);
            throwing = method;

            assertFailedByAlgorithm(fiber, "planted");
        }
    }

    @Test
    void wakeUpThatThrowsOnTheMonitorThreadOfTheJdkDoesNotKillIt() {
        FiberManager manager = start(1);
        Object monitor = new Object();
        Fiber<?> fiber;
        synchronized (monitor) {
            fiber = manager.spawn(() -> {
                synchronized (monitor) {
                    return sleepForEver();
                }
            });
            awaitState(fiber, FiberState.BLOCKED);
            awaitIdleCarrier(manager);
            throwing = Method.WAKE_UP;
        }

        assertFailedByAlgorithm(fiber, "planted");
    }

    @Test
    void carrierOnItsWayToIdleStopsAlthoughWakeUpIsBroken() throws Exception {
        FiberManager manager = start(1);
        CountDownLatch picking = new CountDownLatch(1);
        tamper = picked -> {
            if (picked == null) {
                picking.countDown();
                while (!Thread.currentThread().isInterrupted()) {
                    Thread.onSpinWait();
                }
            }
            return picked;
        };
        Fiber<?> fiber = manager.spawn(() -> {});
        picking.await();
        fiber.cancel(false);

        throwing = Method.WAKE_UP;
        manager.shutdown();

        eventually().until(() -> Managers.threadsOf(manager).isEmpty());
    }

    @Test
    void soundAlgorithmIsNotBlamedForAFiberThatEndedElsewhereAfterCloseNow() throws Exception {
        FiberManager manager = start(1);
        Fiber<?> fiber = manager.spawn(this::sleepForEver);
        awaitState(fiber, FiberState.BLOCKED);
        CountDownLatch picking = new CountDownLatch(1);
        AtomicBoolean mayReturn = new AtomicBoolean();
        tamper = picked -> {
            while (picked != null && !mayReturn.get()) {
                picking.countDown();
                Thread.onSpinWait();
            }
            return picked;
        };
        fiber.context().setReady();
        picking.await();

        manager.closeNow();
        eventually()
                .until(() -> fiber.terminated().isDone() && fiber.stackTrace().isEmpty());
        mayReturn.set(true);

        eventually().until(() -> Managers.threadsOf(manager).isEmpty());
        assertThat(manager.failure()).isEmpty();
    }

    @Test
    void fiberReturnedTwiceRunsOnce() {
        FiberManager manager = start(1);
        AtomicReference<FiberContext> last = new AtomicReference<>();
        tamper = picked -> last.updateAndGet(earlier -> picked == null ? earlier : picked);

        Fiber<?> fiber = manager.spawn(this::sleepForEver);

        assertFailedByAlgorithm(fiber, "is blocked, not ready. Return a fiber once for each call of awakened");
        fiber.terminated().join();
        assertThat(cleanedUp).hasValue(1);
    }

    @Test
    void endedFiberIsNotRunAgain() {
        FiberManager manager = start(1);
        AtomicInteger runs = new AtomicInteger();
        Fiber<?> ended = manager.spawn(runs::incrementAndGet);
        ended.terminated().join();
        tamper = picked -> picked == null ? null : ended.context();

        assertFailedByAlgorithm(manager.spawn(() -> {}), "is ended, not ready");
        assertThat(runs).hasValue(1);
    }

    @Test
    void fiberOfAnotherManagerIsRefusedAndStillRunsAtHome() throws Exception {
        FiberManager manager = start(1);
        Fiber<FiberManager> foreign;
        try (Gate _ = Gate.hold(bystander)) {
            foreign = bystander.spawn(() -> ThisFiber.manager().orElseThrow());
            FiberContext stolen = foreign.context();
            tamper = picked -> picked == null ? null : stolen;

            assertFailedByAlgorithm(manager.spawn(() -> {}), "does not belong to this manager");
            assertThat(foreign).isNotDone();
        }

        assertThat(foreign.get(30, SECONDS)).isSameAs(bystander);
    }

    private FiberManager start(int threads) {
        return managers.start(AlgorithmFactory.perThread(Hostile::new), threads);
    }

    private List<Fiber<?>> spawnWaitersOfEveryKind(FiberManager manager) {
        List<Fiber<?>> fibers = new ArrayList<>();
        fibers.add(manager.spawn(this::sleepForEver));
        fibers.add(manager.spawn(() -> cleaningUpAfter(new CountDownLatch(1)::await)));
        fibers.add(manager.spawn(() -> cleaningUpAfter(() -> {
            while (true) {
                awaitTimeout(fault);
            }
        })));
        fibers.forEach(fiber -> awaitState(fiber, FiberState.BLOCKED));
        fibers.add(manager.fiber().deferUntil(new CompletableFuture<>()).spawn(() -> {}));
        fibers.add(manager.fiber().spawnChained(CompletableFuture<Void>::new));
        return fibers;
    }

    /** Makes the manager call every method of its algorithm. */
    private static void provokeUntilFailed(FiberManager manager) {
        FiberBuilder behind = manager.fiber().priority(-1);
        Runnable changeAndCancelAReadyChild = () -> {
            Fiber<?> child = behind.spawn(() -> {});
            manager.spawn(() -> child.properties().setPriority(-2));
            manager.spawn(() -> child.cancel(false));
        };
        eventually().until(() -> {
            try {
                manager.spawn(changeAndCancelAReadyChild);
            } catch (FiberRejectedException refused) {
                return true;
            }
            return false;
        });
    }

    private static void awaitIdleCarrier(FiberManager manager) {
        eventually()
                .until(() -> Managers.threadsOf(manager).stream()
                        .anyMatch(thread ->
                                thread.getName().endsWith("-0") && thread.getState() == Thread.State.WAITING));
    }

    private static void assertFailedByAlgorithm(Fiber<?> fiber, String why) {
        assertThatExceptionOfType(ExecutionException.class)
                .isThrownBy(() -> fiber.get(30, SECONDS))
                .havingCause()
                .isInstanceOf(IllegalStateException.class)
                .withMessageContainingAll("has stopped", Hostile.class.getName(), why);
    }

    @SuppressWarnings("WaitNotInLoop") // Only the way back through the JDK's threads matters.
    private static void awaitTimeout(Object monitor) throws InterruptedException {
        synchronized (monitor) {
            monitor.wait(5);
        }
    }

    private Void sleepForEver() throws InterruptedException {
        return cleaningUpAfter(() -> ThisFiber.sleep(Duration.ofDays(1)));
    }

    private Void cleaningUpAfter(Wait wait) throws InterruptedException {
        try {
            wait.run();
            return null;
        } finally {
            ThisFiber.sleep(Duration.ofMillis(1));
            cleanedUp.incrementAndGet();
        }
    }

    private interface Wait {
        void run() throws InterruptedException;
    }

    private final class Hostile extends RoundRobin {
        private void enter(Method method) {
            if (throwing == method) {
                throw fault;
            }
        }

        @Override
        protected FiberProperties newProperties(FiberContext fiber) {
            enter(Method.NEW_PROPERTIES);
            return super.newProperties(fiber);
        }

        @Override
        protected void awakened(FiberContext fiber, FiberProperties properties) {
            enter(Method.AWAKENED);
            super.awakened(fiber, properties);
        }

        @Override
        public FiberContext pickNext() {
            enter(Method.PICK_NEXT);
            return tamper.apply(super.pickNext());
        }

        @Override
        public boolean hasReadyFibers() {
            enter(Method.HAS_READY_FIBERS);
            return super.hasReadyFibers();
        }

        @Override
        protected void propertyChange(FiberContext fiber, FiberProperties properties) {
            enter(Method.PROPERTY_CHANGE);
            super.propertyChange(fiber, properties);
        }

        @Override
        public boolean remove(FiberContext fiber) {
            enter(Method.REMOVE);
            return super.remove(fiber);
        }

        @Override
        public void suspendUntil(long deadlineNanos) {
            enter(Method.SUSPEND_UNTIL);
            super.suspendUntil(deadlineNanos);
        }

        @Override
        public void wakeUp() {
            enter(Method.WAKE_UP);
            super.wakeUp();
        }
    }
}
