package io.fiberboot.fiber;

import static io.fiberboot.testing.Managers.eventually;
import static io.fiberboot.testing.Managers.threadsOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.internal.concurrent.Alarm;
import io.fiberboot.scheduler.Scheduler;
import io.fiberboot.scheduler.SchedulerPolicy;
import io.fiberboot.testing.BuiltIn;
import io.fiberboot.testing.ForkedJvm;
import io.fiberboot.testing.Managers;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Ways in which the JDK's virtual threads surprise an executor of one's own. */
class PlatformTrapsTest {
    @RegisterExtension
    final Managers managers = new Managers();

    @Test
    void aVirtualThreadCreatedInAFiberIsNoFiberAndOutlivesTheManager() {
        FiberManager manager = managers.start(RoundRobin.factory(), 1);
        Semaphore closed = new Semaphore(0);
        CompletableFuture<Boolean> isFiber = new CompletableFuture<>();
        manager.spawn(() -> Thread.startVirtualThread(() -> {
            boolean before = ThisFiber.current().isPresent();
            closed.acquireUninterruptibly();
            LockSupport.parkNanos(1000);
            isFiber.complete(before || ThisFiber.current().isPresent());
        }));
        manager.close();
        closed.release();
        assertThat(isFiber.join()).isFalse();
    }

    @Test
    void theJdksPollersAreStartedBeforeTheFirstFiber() throws Exception {
        assertThat(ForkedJvm.run(FirstSocketWait.class, "-Djdk.pollerMode=2"))
                .isEqualToIgnoringNewLines("pollers started: true, read 1, read 1, ");
    }

    static final class FirstSocketWait {
        public static void main(String[] arguments) throws Exception {
            try (FiberManager manager =
                    FiberManager.builder(RoundRobin.factory()).build()) {
                // A poller that a fiber had started would have inherited its executor, and keep it for good.
                System.out.print("pollers started: "
                        + Thread.getAllStackTraces().keySet().stream()
                                .anyMatch(thread -> thread.getName().endsWith("Poller"))
                        + ", ");
                System.out.print(awaitByte(manager::spawn));
            }
            System.out.print(awaitByte(Thread::startVirtualThread));
        }

        private static String awaitByte(Consumer<Runnable> starter) throws Exception {
            try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                    Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
                    Socket accepted = server.accept()) {
                CompletableFuture<Thread> reader = new CompletableFuture<>();
                FutureTask<Integer> read = new FutureTask<>(() -> {
                    reader.complete(Thread.currentThread());
                    return client.getInputStream().read();
                });
                starter.accept(read);
                eventually().until(() -> reader.join().getState() == Thread.State.WAITING);
                accepted.getOutputStream().write(1);
                return "read " + read.get() + ", ";
            }
        }
    }

    @Test
    void aFailingWakeUpDoesNotKillTheJdksUnblocker() throws Exception {
        assertThat(ForkedJvm.run(FailingWakeUp.class)).contains("wakeUp is broken", "monitors still work");
    }

    static final class FailingWakeUp {
        public static void main(String[] arguments) throws Exception {
            Algorithm broken = new Fifo() {
                @Override
                public void wakeUp() {
                    if (Thread.currentThread().getName().contains("unblocker")) {
                        throw new IllegalStateException("wakeUp is broken");
                    }
                    super.wakeUp();
                }
            };
            FiberManager manager =
                    FiberManager.builder(_ -> List.of(broken)).threads(1).build();
            contend(
                    manager::spawn,
                    () -> Managers.threadsOf(manager).stream()
                            .allMatch(thread -> thread.getState() == Thread.State.WAITING));
            eventually().until(() -> manager.failure().isPresent());
            System.out.println(manager.failure().orElseThrow());
            contend(Thread::startVirtualThread, () -> true);
            System.out.println("monitors still work");
        }

        private static void contend(Consumer<Runnable> starter, Callable<Boolean> settled) throws InterruptedException {
            Object monitor = new Object();
            CompletableFuture<Thread> thread = new CompletableFuture<>();
            synchronized (monitor) {
                starter.accept(() -> {
                    thread.complete(Thread.currentThread());
                    synchronized (monitor) {
                        Thread.onSpinWait();
                    }
                });
                eventually().until(() -> thread.join().getState() == Thread.State.BLOCKED && settled.call());
            }
            thread.join().join();
        }
    }

    @Test
    void aWakeUpThatComesBeforeTheSliceHasEndedIsNeitherLostNorRunTwice() {
        FiberManager manager = managers.start(SharedWork.factory(), 2);
        AtomicInteger turn = new AtomicInteger();
        List<Fiber<Integer>> players = new CopyOnWriteArrayList<>();
        for (int side : List.of(0, 1)) {
            players.add(manager.fiber().pinned().spawn(() -> {
                int played = 0;
                for (; played < 50_000; played++) {
                    FiberContext.active().suspend();
                    assertThat(turn.getAndIncrement() % 2).isEqualTo(side);
                    players.get(1 - side).context().setReady();
                }
                return played;
            }));
        }
        players.getFirst().context().setReady();
        assertThat(players).extracting(Fiber::join).containsOnly(50_000);
    }

    @ParameterizedTest
    @EnumSource
    void takingTheStackOfAReadyFiberDoesNotQueueItTwice(BuiltIn algorithm) {
        FiberManager manager = managers.start(algorithm.factory(), 2);
        AtomicBoolean stop = new AtomicBoolean();
        List<Fiber<Boolean>> fibers = Stream.generate(() -> manager.spawn(() -> {
                    while (!stop.get()) {
                        ThisFiber.yieldNow();
                    }
                    return true;
                }))
                .limit(16)
                .toList();
        for (int round = 0; round < 1000; round++) {
            fibers.get(round % fibers.size()).stackTrace();
        }
        stop.set(true);
        assertThat(fibers).extracting(Fiber::join).containsOnly(true);
    }

    @Test
    void signalsSurviveInterruptsAndStalePermits() {
        FiberManager manager = managers.start(RoundRobin.factory(), 1);
        Fiber<String> fiber = manager.spawn(() -> {
            Thread.sleep(1);
            FiberContext.active().suspend();
            Thread.currentThread().interrupt();
            return "woken";
        });
        eventually().until(() -> fiber.blocker().orElse(null) == fiber.context());
        for (Thread thread : threadsOf(manager)) {
            thread.interrupt();
            LockSupport.unpark(thread);
        }
        eventually().until(() -> threadsOf(manager).stream().noneMatch(Thread::isInterrupted));
        assertThat(fiber).isNotDone();
        fiber.context().setReady();
        assertThat(fiber.join()).isEqualTo("woken");
        assertThat(manager.spawn(() -> Thread.currentThread().isInterrupted()).join())
                .isFalse();
    }

    static final class SleepsInItsInitialiser {
        static final List<String> LOG = new CopyOnWriteArrayList<>();

        static {
            try {
                Fiber<?> child = ThisFiber.manager()
                        .orElseThrow()
                        .fiber()
                        .launch(Launch.DISPATCH)
                        .spawn(Thread::onSpinWait);
                ThisFiber.yieldNow();
                ThisFiber.sleep(Duration.ofMillis(1));
                LOG.add("child ran: " + child.isDone());
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    @Test
    void aFiberThatCannotBeSwitchedOutCanStillSleepYieldAndDispatch() {
        try (FiberManager manager = FiberManager.onCurrentThread(new RoundRobin())) {
            assertThat(manager.spawn(() -> SleepsInItsInitialiser.LOG).join()).containsExactly("child ran: false");
        }
    }

    @Test
    void aFiberHasTheApplicationsLoaderAndInheritsNoThreadLocal() throws Exception {
        InheritableThreadLocal<String> secret = new InheritableThreadLocal<>();
        secret.set("the creator's");
        try (URLClassLoader application = new URLClassLoader(new URL[0]);
                FiberManager manager = FiberManager.builder(RoundRobin.factory())
                        .classLoader(application)
                        .buildOnCurrentThread()) {
            assertThat(manager.spawn(() -> Thread.currentThread().getContextClassLoader())
                            .join())
                    .isSameAs(application);
            assertThat(manager.spawn(secret::get).join()).isNull();
        } finally {
            secret.remove();
        }
    }

    @Test
    void fibersReadSocketsWhileTheJdksOwnPoolIsSaturated() throws Exception {
        assertThat(ForkedJvm.run(SaturatedPool.class, "-Djdk.virtualThreadScheduler.parallelism=1"))
                .isEqualToIgnoringNewLines("read 1, ");
    }

    static final class SaturatedPool {
        public static void main(String[] arguments) throws Exception {
            CountDownLatch saturated = new CountDownLatch(1);
            Thread.startVirtualThread(() -> {
                saturated.countDown();
                Stream.generate(() -> 1).forEach(_ -> Thread.onSpinWait());
            });
            saturated.await();
            try (FiberManager manager =
                    FiberManager.builder(RoundRobin.factory()).build()) {
                System.out.print(FirstSocketWait.awaitByte(manager::spawn));
            }
        }
    }

    @Test
    void sleepingStartsNoJdkTimer() {
        Fiber<Object> sleeper = managers.start(RoundRobin.factory(), 1).spawn(() -> {
            ThisFiber.sleep(Duration.ofDays(1));
            return null;
        });
        eventually().until(() -> sleeper.blocker().orElse(null) instanceof Alarm);
        assertThat(sleeper.cancel(true)).isTrue();
    }

    @Test
    void aYieldAllocatesNothing() {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        int yields = 200_000;
        try (FiberManager manager = FiberManager.onCurrentThread(new RoundRobin())) {
            long before = threads.getCurrentThreadAllocatedBytes();
            IntStream.of(-1000, 1000)
                    .mapToObj(priority -> manager.fiber().priority(priority).spawn(() -> {
                        for (int round = 0; round < yields / 2; round++) {
                            ThisFiber.yieldNow();
                        }
                    }))
                    .toList()
                    .forEach(Fiber::join);
            assertThat(threads.getCurrentThreadAllocatedBytes() - before)
                    .as("bytes, start-up included")
                    .isLessThan(4L * yields);
        }
    }

    @Test
    void worksWithJavaLangOpenedToo() throws Exception {
        assertThat(ForkedJvm.run(FiberManagerTest.MainReturns.class, "--add-opens=java.base/java.lang=ALL-UNNAMED"))
                .isEqualToIgnoringNewLines("finished");
    }

    @Test
    void aJdkWithoutAccessToTheConstructorFailsAtStartUpAndSaysWhy() throws Exception {
        assertThat(ForkedJvm.run(Unsupported.class, "--limit-modules=java.base"))
                .contains("VirtualThreadBuilder(Executor)", "jdk.unsupported", "Nor a scheduler");
    }

    static final class Unsupported {
        public static void main(String[] arguments) {
            try {
                FiberManager.builder(RoundRobin.factory()).build().close();
            } catch (IllegalStateException expected) {
                System.out.println(expected.getMessage());
            }
            try {
                Scheduler.create(SchedulerPolicy.builder().build()).release();
            } catch (IllegalStateException expected) {
                System.out.println("Nor a scheduler");
            }
        }
    }
}
