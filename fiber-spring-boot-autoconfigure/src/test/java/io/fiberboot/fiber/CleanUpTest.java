package io.fiberboot.fiber;

import static io.fiberboot.testing.Managers.awaitState;
import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.support.Drain;
import io.fiberboot.testing.Managers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a cancelled fiber may still do, and what it may not. */
class CleanUpTest {
    private static final Duration LONG = Duration.ofSeconds(60);

    @RegisterExtension
    final Managers managers = new Managers();

    private final List<String> log = new CopyOnWriteArrayList<>();
    private final Semaphore proceed = new Semaphore(0);
    private FiberManager manager;

    @BeforeEach
    void start() {
        manager = managers.start(SharedWork.factory(), 1);
    }

    private void awaitProceed(Fiber<?> fiber) {
        eventually().until(proceed::hasQueuedThreads);
        awaitState(fiber, FiberState.BLOCKED);
    }

    @Test
    void aCancelledParentLeavesItsJoinAndTheChildGoesOn() {
        Fiber<String> child = manager.spawn(() -> {
            proceed.acquire();
            return "sent";
        });
        for (Callable<?> wait : List.<Callable<?>>of(
                child::join, Fiber.allOf(child)::join, () -> ThisFiber.join(new CompletableFuture<>()))) {
            Fiber<?> parent = manager.spawn(wait);
            awaitState(parent, FiberState.BLOCKED);

            parent.cancel(true);

            assertThat(parent.terminated()).succeedsWithin(LONG);
        }
        proceed.release();
        assertThat(child.join()).isEqualTo("sent");
    }

    @Test
    void aBodyWithItsInterruptSetGivesWayToACancellerOnItsOwnCarrier() {
        Fiber<?> committer = manager.spawn(() -> {
            Caller.beginCommit(false);
            proceed.acquire();
            Caller.endCommit();
            Thread.currentThread().interrupt();
            return Caller.beginCommit(false);
        });
        awaitProceed(committer);
        Fiber<Boolean> canceller = manager.spawn(() -> committer.cancel(false));
        eventually().until(() -> canceller.isDone() || canceller.fiberState() == FiberState.BLOCKED);

        proceed.release();

        assertThat(committer.terminated()).succeedsWithin(LONG);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aShieldKeepsTheCancellationOutAndGivesItBack(boolean cancelledBefore) {
        Fiber<?> fiber = manager.spawn(() -> {
            if (cancelledBefore) {
                proceed.acquireUninterruptibly();
            }
            String inside = ThisFiber.shielded(() -> {
                if (!cancelledBefore) {
                    proceed.acquire();
                }
                ThisFiber.shielded(() -> Thread.sleep(1));
                ThisFiber.checkpoint();
                return manager.spawn(() -> "joined").join() + " " + ThisFiber.isCancelled() + " " + ThisFiber.seal();
            });
            return log.add(inside + ", " + ThisFiber.isCancelled() + " " + Thread.interrupted());
        });
        awaitProceed(fiber);

        assertThat(fiber.cancel(true)).isTrue();
        proceed.release();

        fiber.terminated().join();
        assertThat(log).containsExactly("joined false false, true true");
    }

    @Test
    void aShieldOnAPlainThreadJustRunsTheCode() {
        assertThat(ThisFiber.shielded(() -> "value")).isEqualTo("value");
    }

    @Test
    void aForcedShutdownDoesNotInterruptARollback() throws InterruptedException {
        Fiber<?> fiber = manager.spawn(() -> {
            try {
                Thread.sleep(Duration.ofDays(1));
            } catch (InterruptedException cancelled) {
                proceed.acquire();
                log.add("rolled back");
            }
            return null;
        });
        awaitState(fiber, FiberState.BLOCKED);
        fiber.cancel(true);
        awaitProceed(fiber);

        Drain drain = Drain.begin(List.of(manager));
        drain.cancelRemaining();

        assertThat(drain.await(Duration.ofMillis(200))).isFalse();
        proceed.release();
        assertThat(drain.await(LONG)).isTrue();
        assertThat(log).containsExactly("rolled back");
    }

    @Test
    void aCommitThatHangsMakesCancelFailButLeavesTheFiberCancellable() {
        Fiber<?> fiber = manager.spawn(() -> {
            Caller.beginCommit(false);
            proceed.acquire();
            Caller.endCommit();
            log.add("committed");
            Thread.sleep(Duration.ofDays(1));
            return null;
        });
        awaitProceed(fiber);

        assertThat(fiber.cancel(true)).isFalse();
        proceed.release();

        assertThat(fiber.cancel(true)).isTrue();
        fiber.terminated().join();
        assertThat(log).containsExactly("committed");
    }

    @Test
    void aDependentOfAChainedFibersTerminationMaySleepThroughTheClose() {
        CompletableFuture<Void> trigger = new CompletableFuture<>();
        CompletableFuture<String> stage = new CompletableFuture<>();
        Fiber<String> fiber = manager.fiber().deferUntil(trigger).spawnChained(() -> stage);
        CompletableFuture<Void> dependent = fiber.terminated().thenRun(() -> {
            proceed.release();
            try {
                ThisFiber.sleep(Duration.ofMillis(200));
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        });
        trigger.complete(null);
        proceed.acquireUninterruptibly();
        stage.complete("done");

        manager.close();

        assertThat(dependent).succeedsWithin(LONG);
    }
}
