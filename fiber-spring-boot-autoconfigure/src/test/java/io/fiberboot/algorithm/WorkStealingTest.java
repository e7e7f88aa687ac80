package io.fiberboot.algorithm;

import static io.fiberboot.testing.Managers.eventually;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.testing.Managers;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a carrier that has work of its own takes from siblings that are stuck in a turn. */
class WorkStealingTest {
    @RegisterExtension
    final Managers managers = new Managers();

    private final List<Integer> ran = new CopyOnWriteArrayList<>();

    @Test
    void aBusyCarrierGivesASiblingOneTurnAndThenTakesAllThatOutranksItsOwn() {
        runOnTheFirstCarrier(List.of(List.of(1, 1, 1), List.of(5, 1, 5, 5, 0)), 0);

        assertThat(ran).containsExactly(1, 5, 5, 5, 1, 1, 1, 0);
    }

    @Test
    void oneSiblingsBacklogDoesNotHideAnothers() {
        // Its own work must not run out, however much time the minimum share gives that. It would then take the
        // highest.
        runOnTheFirstCarrier(List.of(List.of(), nCopies(100, 5), nCopies(100, 6)), 2);
        assertThat(ran.subList(0, 40)).contains(5, 6);
    }

    /**
     * Fills each carrier's queue with fibers of the given priorities, and lets only the first carrier run them.
     *
     * @param yielders how many fibers of priority 1 the first carrier has besides, which yield until the end
     */
    private void runOnTheFirstCarrier(List<List<Integer>> queues, int yielders) {
        int carriers = queues.size();
        int fibers = queues.stream().mapToInt(List::size).sum();
        // A spare that overtook a slow turn would take the highest of all queues.
        FiberManager manager = managers.start(
                FiberManager.builder(WorkStealing.factory()).threads(carriers).spareThreads(0));
        AtomicInteger held = new AtomicInteger();
        AtomicInteger filled = new AtomicInteger();
        for (List<Integer> priorities : queues) {
            boolean first = priorities == queues.getFirst();
            manager.fiber().pinned().priority(9).spawn(() -> {
                // One at a time, as a carrier that is between two turns could steal too early.
                int turn = held.getAndIncrement();
                spinUntil(() -> held.get() == carriers && filled.get() == turn);
                for (int index = 0; first && index < yielders; index++) {
                    manager.fiber().pinned().priority(1).spawn(() -> {
                        while (ran.size() < fibers && !ThisFiber.isCancelled()) {
                            ThisFiber.yieldNow();
                        }
                    });
                }
                for (int priority : priorities) {
                    manager.fiber().priority(priority).spawn(() -> ran.add(priority));
                }
                manager.fiber().pinned().priority(9).spawn(() -> {
                    filled.incrementAndGet();
                    spinUntil(() -> first ? filled.get() == carriers : ran.size() == fibers);
                });
            });
        }
        eventually().until(() -> ran.size() == fibers);
    }

    private static void spinUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean() && !ThisFiber.isCancelled()) {
            Thread.onSpinWait();
        }
    }
}
