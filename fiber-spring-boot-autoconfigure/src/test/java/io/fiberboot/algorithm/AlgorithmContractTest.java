package io.fiberboot.algorithm;

import static io.fiberboot.testing.Managers.eventually;
import static io.fiberboot.testing.Managers.threadsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.Launch;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.testing.BuiltIn;
import io.fiberboot.testing.Gate;
import io.fiberboot.testing.Managers;
import java.io.IOException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What holds for every built-in algorithm on any number of threads. */
class AlgorithmContractTest {
    @RegisterExtension
    final Managers managers = new Managers();

    @Target(ElementType.METHOD)
    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest(name = "{0} on {1}")
    @MethodSource("everySetUp")
    @interface Contract {}

    static Stream<Arguments> everySetUp() {
        return Arrays.stream(BuiltIn.values())
                .flatMap(algorithm -> Stream.of(1, 2, 8).map(threads -> Arguments.of(algorithm, threads)));
    }

    static Stream<Arguments> everySharingSetUp() {
        return everySetUp().filter(setUp -> setUp.get()[0] != BuiltIn.ROUND_ROBIN && !setUp.get()[1].equals(1));
    }

    private static String carrier() {
        String description = Thread.currentThread().toString();
        return description.substring(description.lastIndexOf('@') + 1);
    }

    @Contract
    void everyBodyRunsExactlyOnce(BuiltIn algorithm, int threads) {
        FiberManager manager = managers.start(algorithm.factory(), threads);
        AtomicIntegerArray runs = new AtomicIntegerArray(10_000);
        List<Fiber<Integer>> fibers = IntStream.range(0, runs.length())
                .mapToObj(index -> manager.fiber().priority(index % 7).spawn(() -> {
                    ThisFiber.yieldNow();
                    runs.incrementAndGet(index);
                    return index;
                }))
                .toList();
        for (int index = 0; index < runs.length(); index++) {
            assertThat(fibers.get(index).join()).isEqualTo(index);
            assertThat(runs.get(index)).isEqualTo(1);
        }
    }

    @Contract
    void aFailureReachesOnlyItsOwnFuture(BuiltIn algorithm, int threads) {
        FiberManager manager = managers.start(algorithm.factory(), threads);
        IOException failure = new IOException("disk");
        Fiber<String> failing = manager.spawn(() -> {
            throw failure;
        });
        assertThatThrownBy(failing::get).cause().isSameAs(failure);
        assertThat(manager.spawn(() -> "fine").join()).isEqualTo("fine");
    }

    @Contract
    void aTreeOfFibersJoinsWithEitherLaunch(BuiltIn algorithm, int threads) {
        FiberManager manager = managers.start(algorithm.factory(), threads);
        for (Launch launch : Launch.values()) {
            FiberBuilder builder = manager.fiber().launch(launch);
            assertThat(builder.spawn(() -> leaves(builder, 5)).join()).isEqualTo(1024);
        }
    }

    private static int leaves(FiberBuilder builder, int depth) {
        if (depth == 0) {
            return 1;
        }
        return Stream.generate(() -> builder.spawn(() -> leaves(builder, depth - 1))).limit(4).toList().stream()
                .mapToInt(Fiber::join)
                .sum();
    }

    @Contract
    void blockingCallsGiveTheCarrierBack(BuiltIn algorithm, int threads) throws Exception {
        FiberManager manager = managers.start(
                FiberManager.builder(algorithm.factory()).threads(threads).spareThreads(0));
        int fibers = 3 * threads;
        CyclicBarrier barrier = new CyclicBarrier(fibers);
        try (ServerSocket server = new ServerSocket(0, fibers, InetAddress.getLoopbackAddress())) {
            List<Fiber<Integer>> readers = Stream.generate(() -> manager.spawn(() -> {
                        barrier.await();
                        try (Socket socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
                            return socket.getInputStream().read();
                        }
                    }))
                    .limit(fibers)
                    .toList();
            List<Socket> accepted = new ArrayList<>();
            while (accepted.size() < fibers) {
                accepted.add(server.accept());
            }
            for (Socket socket : accepted) {
                try (socket) {
                    socket.getOutputStream().write(42);
                }
            }
            assertThat(readers).extracting(Fiber::join).containsOnly(42);
        }
    }

    @Contract
    void aSleepLastsAtLeastAsLongAsAsked(BuiltIn algorithm, int threads) {
        FiberManager manager = managers.start(algorithm.factory(), threads);
        List<Fiber<Long>> overshoots = IntStream.range(0, 200)
                .mapToObj(index -> manager.spawn(() -> {
                    Duration duration = Duration.ofMillis(index % 20);
                    long start = System.nanoTime();
                    ThisFiber.sleep(duration);
                    return System.nanoTime() - start - duration.toNanos();
                }))
                .toList();
        assertThat(overshoots).extracting(Fiber::join).allMatch(overshoot -> overshoot >= 0);
    }

    @Contract
    void locksAndMonitorsExclude(BuiltIn algorithm, int threads) {
        FiberManager manager = managers.start(algorithm.factory(), threads);
        Lock lock = new ReentrantLock();
        Object monitor = new Object();
        int[] counts = new int[2];
        IntStream.range(0, 50)
                .mapToObj(index -> manager.fiber().priority(index % 3).spawn(() -> {
                    for (int round = 0; round < 20; round++) {
                        lock.lock();
                        try {
                            incrementAcrossAYield(counts, 0);
                        } finally {
                            lock.unlock();
                        }
                        synchronized (monitor) {
                            incrementAcrossAYield(counts, 1);
                        }
                    }
                }))
                .toList()
                .forEach(Fiber::join);
        assertThat(counts).containsExactly(1000, 1000);
    }

    private static void incrementAcrossAYield(int[] counts, int index) {
        int before = counts[index];
        ThisFiber.yieldNow();
        counts[index] = before + 1;
    }

    @Contract
    void noWakeUpFromOutsideIsLost(BuiltIn algorithm, int threads) {
        FiberManager manager = managers.start(algorithm.factory(), threads);
        FiberContext outside = FiberContext.active();
        Fiber<Integer> echo = manager.spawn(() -> {
            int rounds = 0;
            for (; rounds < 2000; rounds++) {
                FiberContext.active().suspend();
                outside.setReady();
            }
            return rounds;
        });
        for (int round = 0; round < 2000; round++) {
            echo.context().setReady();
            outside.suspend();
        }
        assertThat(echo.join()).isEqualTo(2000);
    }

    @Contract
    void aPinnedFiberStaysOnItsCarrier(BuiltIn algorithm, int threads) {
        FiberManager manager = managers.start(algorithm.factory(), threads);
        List<Fiber<Set<String>>> fibers = Stream.generate(() -> manager.fiber()
                        .pinned()
                        .spawn(() -> {
                            Set<String> carriers = new HashSet<>();
                            for (int round = 0; round < 10; round++) {
                                carriers.add(carrier());
                                ThisFiber.yieldNow();
                                ThisFiber.sleep(Duration.ofNanos(100_000));
                                LockSupport.parkNanos(100_000);
                            }
                            return carriers;
                        }))
                .limit(4L * threads)
                .toList();
        assertThat(fibers).extracting(Fiber::join).allMatch(carriers -> carriers.size() == 1);
        assertThat(fibers.stream().flatMap(fiber -> fiber.join().stream()).distinct())
                .hasSize(threads);
    }

    @Contract
    void queuedFibersRunByPriorityAndAPromotedOneOvertakes(BuiltIn algorithm, int threads) {
        // A spare thread would run the first of them before the last is queued.
        FiberManager manager = managers.start(
                FiberManager.builder(algorithm.factory()).threads(threads).spareThreads(0));
        List<Gate> others = Stream.generate(() -> Gate.hold(manager.fiber().pinned()))
                .limit(threads - 1)
                .toList();
        List<String> order = new CopyOnWriteArrayList<>();
        manager.fiber().pinned().spawn(() -> {
            Map<String, Fiber<?>> fibers = new HashMap<>();
            for (String name : List.of("a0", "b5", "c0", "d5", "e-3", "f0")) {
                fibers.put(
                        name,
                        manager.fiber()
                                .priority(Integer.parseInt(name.substring(1)))
                                .spawn(() -> order.add(name)));
            }
            manager.fiber()
                    .priority(9)
                    .spawn(() -> fibers.get("f0").properties().setPriority(7));
        });
        eventually().until(() -> order.size() == 6);
        others.forEach(Gate::close);
        assertThat(order).containsExactly("f0", "b5", "d5", "a0", "c0", "e-3");
    }

    @Contract
    void aYieldLoopDoesNotLockOutALowerPriority(BuiltIn algorithm, int threads) {
        FiberManager manager = managers.start(algorithm.factory(), threads);
        AtomicBoolean done = new AtomicBoolean();
        Fiber<?> spinner = manager.fiber().priority(10).spawn(() -> {
            manager.fiber().priority(-10).spawn(() -> done.set(true));
            while (!done.get()) {
                ThisFiber.yieldNow();
            }
        });
        assertThat(spinner).succeedsWithin(Duration.ofSeconds(60));
    }

    @Contract
    void theLowestPriorityIsNotStarved(BuiltIn algorithm, int threads) {
        FiberManager manager = managers.start(algorithm.factory(), threads);
        AtomicBoolean done = new AtomicBoolean();
        for (int index = 0; index < 4 * threads; index++) {
            manager.fiber().priority(10).spawn(() -> {
                while (!done.get()) {
                    ThisFiber.yieldNow();
                }
            });
        }
        assertThat(manager.fiber().priority(Integer.MIN_VALUE).spawn(() -> done.set(true)))
                .succeedsWithin(Duration.ofSeconds(60));
    }

    @Contract
    void cancellationEndsRunningAndQueuedFibers(BuiltIn algorithm, int threads) {
        FiberManager manager = managers.start(algorithm.factory(), threads);
        List<Fiber<Object>> fibers = Stream.generate(() -> manager.spawn(() -> {
                    ThisFiber.sleep(Duration.ofDays(1));
                    return null;
                }))
                .limit(2000)
                .toList();
        assertThat(fibers).allMatch(fiber -> fiber.cancel(true));
        fibers.forEach(fiber -> fiber.terminated().join());
        assertThat(fibers)
                .allMatch(fiber -> fiber.isCancelled() && fiber.context().isTerminated());
    }

    @Contract
    void closeFinishesWhatWasAcceptedAndItsChildren(BuiltIn algorithm, int threads) {
        FiberManager manager = managers.start(algorithm.factory(), threads);
        AtomicInteger children = new AtomicInteger();
        for (int index = 0; index < 100; index++) {
            manager.spawn(() -> {
                ThisFiber.sleep(Duration.ofMillis(5));
                return manager.spawn(children::incrementAndGet);
            });
        }
        manager.close();
        assertThat(children).hasValue(100);
        assertThat(threadsOf(manager)).isEmpty();
    }

    @Contract
    void idleThreadsWaitWithNoTimeout(BuiltIn algorithm, int threads) {
        FiberManager manager = managers.start(algorithm.factory(), threads);
        Fiber<?> parked = manager.spawn(() -> FiberContext.active().suspend());
        eventually()
                .untilAsserted(() -> assertThat(threadsOf(manager))
                        .hasSize(threads + 1)
                        .allMatch(thread -> thread.getState() == Thread.State.WAITING));
        parked.context().setReady();
        eventually()
                .untilAsserted(() -> assertThat(threadsOf(manager))
                        .hasSize(threads)
                        .allMatch(thread -> thread.isDaemon() && thread.getState() == Thread.State.WAITING));
    }

    @ParameterizedTest(name = "{0} on {1}")
    @MethodSource("everySharingSetUp")
    void noFiberWaitsBehindABusyCarrierWhileAnotherIsIdle(BuiltIn algorithm, int threads) {
        FiberManager manager = managers.start(algorithm.factory(), threads);
        for (int round = 0; round < 5; round++) {
            AtomicInteger arrived = new AtomicInteger();
            boolean sleeps = round % 2 == 1;
            Callable<Boolean> occupy = () -> {
                if (sleeps) {
                    ThisFiber.sleep(Duration.ofMillis(2));
                }
                arrived.incrementAndGet();
                while (arrived.get() < threads && !ThisFiber.isCancelled()) {
                    Thread.onSpinWait();
                }
                return true;
            };
            Fiber<Boolean> parent = manager.spawn(() -> {
                for (int child = 1; child < threads; child++) {
                    manager.spawn(occupy);
                }
                return occupy.call();
            });
            assertThat(parent).succeedsWithin(Duration.ofSeconds(60));
        }
    }
}
