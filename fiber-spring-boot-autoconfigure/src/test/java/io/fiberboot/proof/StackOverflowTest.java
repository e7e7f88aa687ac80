package io.fiberboot.proof;

import static io.fiberboot.testing.Managers.eventually;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.Launch;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.scheduler.GroupLimits;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import io.fiberboot.scheduler.SchedulerPolicy;
import io.fiberboot.sync.FiberMutex;
import io.fiberboot.sync.FiberSemaphore;
import io.fiberboot.testing.ForkedJvm;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.Condition;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Forked, because an overflow in a class initialiser spoils a JVM, and frames differ with the compiler. */
class StackOverflowTest {
    @ParameterizedTest
    @ValueSource(strings = {"-Xint", "-XX:TieredStopAtLevel=1", "-Xbatch"})
    void overflowAtAnyDepthOfTheRuntimeFailsOnlyThatFiberAndLeavesNothingBehind(String compiler) throws Exception {
        String printed = ForkedJvm.run(Overflows.class, compiler, "-Xss256k", "-XX:MaxJavaStackTraceDepth=8");

        assertThat(printed.lines().filter(line -> line.startsWith("Survived"))).hasSameSizeAs(Operation.values());
    }

    enum Operation {
        NOTHING,
        YIELD,
        CHECKPOINT,
        SLEEP,
        SPAWN,
        SPAWN_IN_GROUP,
        DISPATCH,
        JOIN,
        CANCEL,
        PROMOTE,
        LOCK,
        AWAIT,
        ACQUIRE
    }

    static final class Overflows {
        private static final int COMPILED_AFTER = ManagementFactory.getCompilationMXBean() == null ? 0 : 12_000;
        private static final int SUCCESSES = 50;

        private final Scheduler scheduler = Scheduler.create(SchedulerPolicy.builder()
                .algorithm(SharedWork.factory())
                .threads(1)
                .timeSlice(Duration.ZERO)
                .build());
        private final FiberManager manager = scheduler.manager();
        private final ScheduleGroup group = scheduler.createScheduleGroup("pair", GroupLimits.of(2));
        private final FiberMutex mutex = new FiberMutex();
        private final Condition condition = mutex.newCondition();
        private final FiberSemaphore semaphore = new FiberSemaphore(1);
        private final Operation operation;
        private volatile boolean over;
        private Fiber<?> target;
        private int priority;
        private int successes;

        private Overflows(Operation operation) {
            this.operation = operation;
        }

        public static void main(String[] arguments) throws Exception {
            for (Operation operation : Operation.values()) {
                new Overflows(operation).survive();
            }
        }

        private void survive() throws Exception {
            try {
                Fiber<?> rival = manager.spawn(this::contendUntilOver);

                assertOverflows(this::descend);
                manager.spawn(this::warmUp).get(30, SECONDS);
                assertOverflows(this::descend);
                assertThat(successes).isEqualTo(SUCCESSES);
                over = true;
                rival.get(30, SECONDS);

                eventually().until(() -> manager.statistics().unfinished() == 0);
                assertThat(manager.statistics().admitted()).isZero();
                assertThat(manager.failure()).isEmpty();
                assertThat(group.running() + group.waiting()).isZero();
                assertThat(mutex.tryLock()).isTrue();
                assertThat(semaphore.availablePermits()).isOne();
                System.out.println("Survived " + operation);
            } finally {
                manager.closeNow();
            }
        }

        private void assertOverflows(Callable<Void> recursion) {
            Fiber<?> fiber = manager.spawn(() -> {
                successes = 0;
                target = waitingFiber();
                try {
                    return recursion.call();
                } finally {
                    target.cancel(false);
                }
            });
            assertThatExceptionOfType(ExecutionException.class)
                    .isThrownBy(() -> fiber.get(30, SECONDS))
                    .withCauseInstanceOf(StackOverflowError.class);
        }

        /**
         * Operates at every level on the way back up, so that the overflow strikes a few bytes further into the
         * operation each time.
         */
        @SuppressWarnings("InfiniteRecursion")
        private Void descend() throws Exception {
            try {
                return descend();
            } catch (StackOverflowError overflow) {
                if (successes < SUCCESSES) {
                    operate();
                    successes++;
                }
                throw overflow;
            }
        }

        private Void warmUp() throws Exception {
            target = waitingFiber();
            for (int call = 0; call < COMPILED_AFTER; call++) {
                operate();
            }
            target.cancel(false);
            return null;
        }

        private void operate() throws Exception {
            switch (operation) {
                case NOTHING -> {}
                case YIELD -> ThisFiber.yieldNow();
                case CHECKPOINT -> ThisFiber.checkpoint();
                case SLEEP -> ThisFiber.sleep(Duration.ofNanos(1));
                case SPAWN -> manager.spawn(() -> {});
                case SPAWN_IN_GROUP -> group.scheduleTask(() -> {});
                case DISPATCH -> manager.fiber().launch(Launch.DISPATCH).spawn(() -> {});
                case JOIN -> manager.spawn(() -> {}).get();
                case CANCEL -> {
                    target.cancel(true);
                    target = waitingFiber();
                }
                case PROMOTE -> target.properties().setPriority(++priority);
                case LOCK -> holdMutex(false);
                case AWAIT -> holdMutex(true);
                case ACQUIRE -> holdPermit();
            }
        }

        private Fiber<?> waitingFiber() {
            return group.fiber().deferUntil(new CompletableFuture<>()).spawn(() -> {});
        }

        private Void contendUntilOver() throws InterruptedException {
            while (!over) {
                if (operation == Operation.ACQUIRE) {
                    holdPermit();
                } else {
                    holdMutex(false);
                }
            }
            return null;
        }

        @SuppressWarnings("WaitNotInLoop") // Only the way through the runtime matters.
        private void holdMutex(boolean awaits) throws InterruptedException {
            mutex.lock();
            try {
                if (awaits) {
                    condition.await(0, MICROSECONDS);
                }
                ThisFiber.yieldNow();
            } finally {
                // An await that has no stack left to wait for the mutex comes back without it.
                if (!awaits || mutex.isHeldByCurrentThread()) {
                    mutex.unlock();
                }
            }
        }

        private void holdPermit() throws InterruptedException {
            semaphore.acquire();
            try {
                ThisFiber.yieldNow();
            } finally {
                semaphore.release();
            }
        }
    }
}
