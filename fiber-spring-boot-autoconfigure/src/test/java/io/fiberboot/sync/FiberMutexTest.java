package io.fiberboot.sync;

import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.fiber.Launch;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.testing.BuiltIn;
import io.fiberboot.testing.Managers;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FiberMutexTest {
    @RegisterExtension
    final Managers managers = new Managers();

    private final FiberMutex mutex = new FiberMutex();
    private final List<String> log = new CopyOnWriteArrayList<>();

    private static void holding(Lock lock, Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }

    /** Spawns a fiber and runs it until it blocks. */
    private static Fiber<?> start(FiberManager manager, int priority, Runnable body) {
        return manager.fiber().priority(priority).launch(Launch.DISPATCH).spawn(body);
    }

    @Test
    void waitersGetItByTheirPresentPriorityAndThenInOrderOfArrival() {
        try (FiberManager manager = FiberManager.onCurrentThread(new RoundRobin())) {
            holding(mutex, () -> {
                start(manager, 1, () -> holding(mutex, () -> log.add("first 1")));
                start(manager, 5, () -> holding(mutex, () -> log.add("5")));
                start(manager, 1, () -> holding(mutex, () -> log.add("second 1")));
                start(manager, 0, () -> holding(mutex, () -> log.add("promoted")))
                        .properties()
                        .setPriority(9);
                assertThat(mutex.getQueueLength()).isEqualTo(4);
            });
        }
        assertThat(log).containsExactly("promoted", "5", "first 1", "second 1");
    }

    @Test
    void aReadyOwnerInheritsThroughAChainAndOnlyWhileItHolds() {
        FiberMutex inner = new FiberMutex();
        try (FiberManager manager = FiberManager.onCurrentThread(new RoundRobin())) {
            FiberContext.active().properties().setPriority(99);
            Fiber<?> low = start(manager, -9, () -> {
                holding(inner, () -> {
                    ThisFiber.yieldNow();
                    log.add("low");
                });
                log.add("low is back at " + FiberContext.active().properties().getEffectivePriority());
            });
            start(manager, -5, () -> holding(mutex, () -> holding(inner, () -> log.add("middle"))));
            manager.spawn(() -> log.add("bystander"));
            start(manager, 9, () -> holding(mutex, () -> log.add("high")));
            assertThat(low.properties().getEffectivePriority()).isEqualTo(9);
            assertThat(low.properties().getPriority()).isEqualTo(-9);
        }
        assertThat(log).containsExactly("low", "low is back at -9", "middle", "high", "bystander");
    }

    @Test
    void aWaiterThatGivesUpTakesItsPriorityBack() throws Exception {
        FiberManager manager = managers.start(RoundRobin.factory(), 1);
        FiberProperties owner = FiberContext.active().properties();
        mutex.lock();
        try {
            assertThat(manager.fiber()
                            .priority(9)
                            .spawn(() -> mutex.tryLock(1, TimeUnit.MILLISECONDS))
                            .join())
                    .isFalse();
            assertThat(manager.spawn(() -> mutex.tryLock()).join()).isFalse();
            Fiber<?> waiter = manager.fiber().priority(9).spawn(() -> {
                mutex.lockInterruptibly();
                return log.add("locked");
            });
            eventually().until(() -> owner.getEffectivePriority() == 9);
            waiter.cancel(true);
            waiter.terminated().get();
            assertThat(owner.getEffectivePriority()).isZero();
        } finally {
            mutex.unlock();
        }
        assertThat(log).isEmpty();
    }

    @Test
    void waitersThatLendNothingLeaveAReadyOwnerItsPlace() {
        try (FiberManager manager = FiberManager.onCurrentThread(new RoundRobin())) {
            FiberContext.active().properties().setPriority(99);
            start(
                    manager,
                    0,
                    () -> holding(mutex, () -> {
                        ThisFiber.yieldNow();
                        log.add("owner");
                    }));
            manager.spawn(() -> log.add("later"));
            start(manager, 0, () -> tryLock(0));
        }
        assertThat(log).containsExactly("owner", "later");
    }

    @Test
    void lockOutlastsAnInterruptAndKeepsAForeignSetReady() {
        try (FiberManager manager = FiberManager.onCurrentThread(new RoundRobin())) {
            holding(mutex, () -> {
                Fiber<?> waiter = start(manager, 0, () -> {
                    Thread.currentThread().interrupt();
                    holding(mutex, () -> log.add("interrupted: " + Thread.interrupted()));
                    FiberContext.active().suspend();
                    log.add("resumed");
                });
                waiter.context().setReady();
                ThisFiber.yieldNow();
                assertThat(log).isEmpty();
            });
        }
        assertThat(log).containsExactly("interrupted: true", "resumed");
    }

    @Test
    void itIsReentrantAndOnlyItsOwnerUnlocksOrSignals() {
        holding(mutex, () -> {
            holding(mutex, () -> {});
            assertThat(mutex.isHeldByCurrentThread()).isTrue();
        });
        assertThatThrownBy(mutex::unlock).isInstanceOf(IllegalMonitorStateException.class);
        assertThatThrownBy(mutex.newCondition()::signal).isInstanceOf(IllegalMonitorStateException.class);
        assertThatThrownBy(mutex.newCondition()::await).isInstanceOf(IllegalMonitorStateException.class);
    }

    @Test
    void aSignalWakesTheHighestPriorityWithAllItsHolds() {
        Condition condition = mutex.newCondition();
        try (FiberManager manager = FiberManager.onCurrentThread(new RoundRobin())) {
            for (int priority : List.of(1, 3, 2)) {
                start(
                        manager,
                        priority,
                        () -> holding(
                                mutex,
                                () -> holding(mutex, () -> {
                                    condition.awaitUninterruptibly();
                                    log.add("woke " + priority);
                                })));
            }
            holding(mutex, condition::signal);
            ThisFiber.yieldNow();
            assertThat(log).containsExactly("woke 3");
            holding(mutex, condition::signalAll);
        }
        assertThat(log).containsExactly("woke 3", "woke 2", "woke 1");
    }

    @Test
    void aTimeoutThatRacesASignalNeverSwallowsIt() {
        FiberManager manager = managers.start(SharedWork.factory(), 2);
        Random random = new Random(259);
        for (int round = 0; round < 2000; round++) {
            Condition condition = mutex.newCondition();
            long timeout = random.nextInt(200_000);
            CountDownLatch waiting = new CountDownLatch(2);
            Function<Long, Callable<Boolean>> waiter = nanos -> () -> {
                mutex.lock();
                try {
                    waiting.countDown();
                    return condition.awaitNanos(nanos) > 0;
                } finally {
                    mutex.unlock();
                }
            };
            Fiber<Boolean> patient = manager.spawn(waiter.apply(Long.MAX_VALUE));
            Fiber<Boolean> hasty = manager.fiber().priority(1).spawn(waiter.apply(timeout));
            while (waiting.getCount() > 0) {
                ThisFiber.yieldNow();
            }
            holding(mutex, condition::signal);
            if (hasty.join()) {
                assertThat(patient).isNotDone();
                holding(mutex, condition::signal);
            }
            assertThat(patient.join()).isTrue();
        }
    }

    @ParameterizedTest
    @EnumSource
    void fibersAndThreadsExcludeEachOtherThroughTimeouts(BuiltIn algorithm) {
        FiberManager manager = managers.start(algorithm.factory(), 2);
        int[] guarded = new int[1];
        AtomicInteger entries = new AtomicInteger();
        List<CompletableFuture<?>> all = new ArrayList<>();
        for (int seed = 0; seed < 12; seed++) {
            Random random = new Random(seed);
            Runnable work = () -> {
                for (int round = 0; round < 500; round++) {
                    FiberContext.active().properties().setPriority(random.nextInt(4));
                    if (tryLock(random.nextInt(300_000))) {
                        int before = guarded[0];
                        ThisFiber.yieldNow();
                        guarded[0] = before + 1;
                        entries.incrementAndGet();
                        mutex.unlock();
                    }
                }
            };
            all.add(seed < 3 ? CompletableFuture.runAsync(work, Thread.ofPlatform()::start) : manager.spawn(work));
        }
        all.forEach(CompletableFuture::join);
        assertThat(guarded[0]).isPositive().isEqualTo(entries.get());
        assertThat(mutex.tryLock()).isTrue();
    }

    private boolean tryLock(long nanos) {
        try {
            return mutex.tryLock(nanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
