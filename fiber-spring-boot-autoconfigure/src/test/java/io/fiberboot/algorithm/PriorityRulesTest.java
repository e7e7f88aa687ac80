package io.fiberboot.algorithm;

import static io.fiberboot.testing.Managers.awaitState;
import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.fiber.Launch;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.testing.BuiltIn;
import io.fiberboot.testing.Gate;
import io.fiberboot.testing.Managers;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.StampedLock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The lock boost and the minimum share, as a user's fibers see them. */
class PriorityRulesTest {
    @RegisterExtension
    final Managers managers = new Managers();

    private final List<String> log = new CopyOnWriteArrayList<>();

    @Test
    void underRoundRobinOnePickInSixteenGoesToTheLongestWaiter() {
        try (FiberManager manager = FiberManager.onCurrentThread(new RoundRobin())) {
            manager.fiber().priority(-2).spawn(() -> log.add("oldest"));
            manager.fiber().priority(-1).spawn(() -> log.add("older"));
            for (int index = 0; index < 40; index++) {
                manager.fiber().priority(1).spawn(() -> log.add("urgent"));
            }
        }
        assertThat(log.indexOf("oldest")).isEqualTo(15);
        assertThat(log.indexOf("older")).isEqualTo(31);
    }

    @ParameterizedTest
    @EnumSource
    void fibersWokenFromALockGoFirstButNotTwiceInARowPastAHigherPriority(BuiltIn algorithm) {
        try (FiberManager manager = FiberManager.onCurrentThread(algorithm.create())) {
            List<Lock> locks = List.of(new ReentrantLock(), new ReentrantLock(), new StampedLock().asWriteLock());
            locks.forEach(Lock::lock);
            for (Lock lock : locks) {
                manager.spawn(() -> {
                    lock.lock();
                    log.add("boosted");
                    ThisFiber.yieldNow();
                    log.add("plain again");
                });
            }
            locks.forEach(_ -> ThisFiber.yieldNow());
            manager.spawn(() -> log.add("equal"));
            manager.fiber().priority(9).spawn(() -> log.add("urgent"));
            locks.forEach(Lock::unlock);
        }
        assertThat(log).startsWith("boosted", "urgent", "boosted", "boosted", "equal", "plain again");
    }

    /** Blocks a bulk fiber in some way, and wakes it while an urgent one waits for the carrier. */
    private String firstAfter(BuiltIn algorithm, Callable<?> block, Runnable wake) {
        FiberManager manager = managers.start(algorithm.factory(), 1);
        log.clear();
        Fiber<?> bulk = manager.fiber().priority(-9).spawn(() -> {
            block.call();
            return log.add("bulk");
        });
        awaitState(bulk, FiberState.BLOCKED);
        try (Gate _ = Gate.hold(manager.fiber().priority(9))) {
            manager.fiber().priority(9).spawn(() -> log.add("urgent"));
            wake.run();
            awaitState(bulk, FiberState.INBOX);
        }
        eventually().until(() -> log.size() == 2);
        return log.getFirst();
    }

    @ParameterizedTest
    @EnumSource
    void monitorsAndConditionsBoostAndFuturesDoNot(BuiltIn algorithm) {
        Object monitor = new Object();
        AtomicBoolean notified = new AtomicBoolean();
        Callable<Object> waitOnMonitor = () -> {
            synchronized (monitor) {
                while (!notified.get()) {
                    monitor.wait();
                }
                return null;
            }
        };
        Runnable notify = () -> {
            synchronized (monitor) {
                notified.set(true);
                monitor.notifyAll();
            }
        };
        assertThat(firstAfter(algorithm, waitOnMonitor, notify)).isEqualTo("bulk");

        BlockingQueue<String> queue = new LinkedBlockingQueue<>();
        assertThat(firstAfter(algorithm, queue::take, () -> queue.add("item"))).isEqualTo("bulk");

        CompletableFuture<String> future = new CompletableFuture<>();
        assertThat(firstAfter(algorithm, future::get, () -> future.complete("value")))
                .isEqualTo("urgent");
    }

    @ParameterizedTest
    @EnumSource(names = {"SHARED_WORK", "WORK_STEALING"})
    void startedFibersGoBeforeTheirEqualsButNotBeforeAHigherPriority(BuiltIn algorithm) throws Exception {
        FiberManager manager = managers.start(algorithm.factory(), 1);
        BlockingQueue<String> pool = new SynchronousQueue<>(true);
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
                Socket accepted = server.accept()) {
            Fiber<?> reader = manager.spawn(
                    () -> log.add("read " + client.getInputStream().read()));
            Fiber<?> borrower = manager.spawn(() -> log.add(pool.take()));
            awaitState(reader, FiberState.BLOCKED);
            awaitState(borrower, FiberState.BLOCKED);
            try (Gate _ = Gate.hold(manager.fiber().priority(1))) {
                manager.spawn(() -> log.add("equal"));
                manager.fiber().priority(1).spawn(() -> log.add("higher"));
                accepted.getOutputStream().write(7);
                awaitState(reader, FiberState.INBOX);
                pool.put("borrowed");
            }
            eventually().until(() -> log.size() == 4);
        }
        assertThat(log).containsExactly("higher", "read 7", "borrowed", "equal");
    }

    @Test
    void theQueueAgreesWithASortedListOverManyPriorities() {
        record Entry(FiberContext fiber, int priority) {}
        Random random = new Random(16);
        CompletableFuture<Void> never = new CompletableFuture<>();
        FiberBuilder deferred = managers.start(RoundRobin.factory(), 1).fiber().deferUntil(never);
        PriorityReadyQueue queue = new PriorityReadyQueue();
        List<Entry> model = new ArrayList<>();
        int pastOldest = 0;
        for (int step = 0; step < 20_000; step++) {
            int priority = random.nextBoolean() ? random.nextInt(3) : random.nextInt();
            int action = model.isEmpty() ? 0 : random.nextInt(step < 10_000 ? 8 : 11);
            if (action < 4) {
                FiberContext fiber = deferred.priority(priority).spawn(() -> {}).context();
                queue.add(fiber);
                model.add(new Entry(fiber, priority));
            } else if (action == 4) {
                FiberContext fiber = model.remove(random.nextInt(model.size())).fiber();
                fiber.properties().setPriority(priority);
                assertThat(queue.reposition(fiber)).isTrue();
                model.add(new Entry(fiber, priority));
            } else if (action == 5) {
                FiberContext fiber = model.remove(random.nextInt(model.size())).fiber();
                assertThat(queue.remove(fiber)).isTrue();
                assertThat(queue.remove(fiber)).isFalse();
            } else {
                Entry next = pastOldest == 15
                        ? model.getFirst()
                        : Collections.max(model, Comparator.comparingInt(Entry::priority));
                pastOldest = next == model.getFirst() ? 0 : pastOldest + 1;
                model.remove(next);
                assertThat(queue.poll()).isSameAs(next.fiber());
            }
            assertThat(queue.size()).isEqualTo(model.size());
        }
        never.cancel(false);
    }

    @ParameterizedTest
    @EnumSource
    void aBusyThiefTakesWhatASiblingsLongSliceHoldsUp(Launch launch) {
        FiberManager manager = managers.start(WorkStealing.factory(), 2);
        AtomicBoolean urgentRan = new AtomicBoolean();
        Runnable keepBusy = () -> {
            while (!urgentRan.get()) {
                ThisFiber.yieldNow();
            }
        };
        manager.fiber().pinned().spawn(() -> {
            manager.fiber().pinned().spawn(keepBusy);
            keepBusy.run();
        });
        Fiber<?> hog = manager.fiber().pinned().spawn(() -> {
            // Either way an urgent fiber is left with this carrier, in its inbox or its queue, behind one that spins.
            manager.fiber().priority(9).launch(Launch.DISPATCH).spawn(() -> {
                Runnable spin = () -> {
                    while (!urgentRan.get()) {
                        Thread.onSpinWait();
                    }
                };
                Runnable finish = () -> urgentRan.set(true);
                manager.fiber().priority(9).launch(launch).spawn(launch == Launch.POST ? finish : spin);
                (launch == Launch.POST ? spin : finish).run();
            });
        });
        eventually().until(urgentRan::get);
        assertThat(hog).succeedsWithin(Duration.ofSeconds(60));
    }

    @Test
    void sleepIsToldFromAnAnswer() {
        FiberManager manager = managers.start(SharedWork.factory(), 1);
        CompletableFuture<Boolean> answer = new CompletableFuture<>();
        Fiber<Boolean> answered =
                manager.spawn(() -> answer.get() && FiberContext.active().wokeFromEvent());
        Fiber<Boolean> slept = manager.spawn(() -> {
            Thread.sleep(20);
            return FiberContext.active().wokeFromEvent();
        });
        Managers.awaitState(answered, FiberState.BLOCKED);

        answer.complete(true);

        assertThat(List.of(answered.join(), slept.join())).containsExactly(true, false);
    }
}
