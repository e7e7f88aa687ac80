package io.fiberboot.proof;

import static io.fiberboot.testing.Managers.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.testing.Gate;
import io.fiberboot.testing.Managers;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Work in the corners of the runtime, where no carrier is looking, still gets to its end. */
class StrandedWorkTest {
    @RegisterExtension
    final Managers managers = new Managers();

    private final FiberManager manager = managers.start(RoundRobin.factory(), 1);

    @Test
    void fiberThatHoldsADisplacedThreadWakesFromItsSleep() throws Exception {
        assertThat(manager.spawn(() -> SleepsAfterHandOff.SLEPT).get(30, SECONDS))
                .isTrue();
    }

    @Test
    void closeWaitsForAnExitHookThatADependentStageAdded() throws Exception {
        CountDownLatch begun = new CountDownLatch(1);
        FutureTask<Boolean> hook = new FutureTask<>(() -> {
            begun.countDown();
            return sleep(Duration.ofMillis(200));
        });
        try (Gate _ = Gate.hold(manager)) {
            manager.spawn(() -> {}).thenRun(() -> Caller.onExit(hook));
        }
        begun.await();

        manager.close();

        assertThat(hook).isDone();
    }

    @Test
    @SuppressWarnings("ThreadPriorityCheck") // Libraries do wait in this way.
    void yieldLoopsOfThreadsStartedInAFiberDoNotStarveTheThreadTheyWaitFor() throws Exception {
        int spinners = 4 * Math.max(4, Runtime.getRuntime().availableProcessors());
        CountDownLatch spinning = new CountDownLatch(spinners);
        CompletableFuture<Void> go = new CompletableFuture<>();
        AtomicBoolean done = new AtomicBoolean();
        try {
            Callable<Thread> startAll = () -> {
                for (int spinner = 0; spinner < spinners; spinner++) {
                    Thread.startVirtualThread(() -> {
                        spinning.countDown();
                        while (!done.get()) {
                            Thread.yield();
                        }
                    });
                }
                return Thread.startVirtualThread(() -> {
                    go.join();
                    done.set(true);
                });
            };
            Thread awaited = manager.spawn(startAll).get();
            assertThat(spinning.await(30, SECONDS)).as("all have started").isTrue();
            eventually().until(() -> awaited.getState() == Thread.State.WAITING);

            go.complete(null);

            assertThat(awaited.join(Duration.ofSeconds(30))).isTrue();
        } finally {
            done.set(true);
        }
    }

    private static boolean sleep(Duration duration) {
        try {
            ThisFiber.sleep(duration);
            return true;
        } catch (InterruptedException e) {
            return false;
        }
    }

    /** A class initialiser keeps its fiber on the thread, so these sleeps block it. */
    private static final class SleepsAfterHandOff {
        static final boolean SLEPT = sleepUntilDisplacedAndAgain();

        private static boolean sleepUntilDisplacedAndAgain() {
            FiberManager own = ThisFiber.manager().orElseThrow();
            boolean slept = true;
            while (slept && own.statistics().spareThreads() == 0) {
                slept = sleep(Duration.ofMillis(200));
            }
            // The carrier's new thread may see one timer by luck, on its way to being idle.
            for (int again = 0; slept && again < 20; again++) {
                slept = sleep(Duration.ofMillis(2));
            }
            return slept;
        }
    }
}
