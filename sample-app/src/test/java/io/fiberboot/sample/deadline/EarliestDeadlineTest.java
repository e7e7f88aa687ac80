package io.fiberboot.sample.deadline;

import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.fiber.AlgorithmFactory;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Needs no Spring. Where the test's own thread is the carrier, fibers run only while it waits for them. */
class EarliestDeadlineTest {
    private final List<String> ran = new ArrayList<>();

    @Test
    void nearestDeadlineRunsFirstAndEqualsKeepTheirOrder() {
        try (FiberManager manager = FiberManager.onCurrentThread(new EarliestDeadline())) {
            manager.spawn(() -> ran.add("no deadline"));
            spawn(manager, "late", 30);
            spawn(manager, "first equal", 20);
            spawn(manager, "second equal", 20);
            spawn(manager, "early", 10);
        }
        assertThat(ran).containsExactly("early", "first equal", "second equal", "late", "no deadline");
    }

    @Test
    void queuedFiberMovesWhenItsDeadlineChangesAndLeavesWhenCancelled() {
        try (FiberManager manager = FiberManager.onCurrentThread(new EarliestDeadline())) {
            spawn(manager, "unchanged", 20);
            Fiber<?> cancelled = spawn(manager, "cancelled", 25);
            Fiber<?> moved = spawn(manager, "moved", 30);
            // This runs first, when the others are in the algorithm's queue.
            spawn(manager, 10, () -> {
                moved.properties(Deadline.class).setDue(Instant.ofEpochSecond(15));
                cancelled.cancel(true);
            });
        }
        assertThat(ran).containsExactly("moved", "unchanged");
    }

    @Test
    void nearerDeadlineOvertakesAFiberThatComputes() throws InterruptedException {
        CountDownLatch computing = new CountDownLatch(1);
        AtomicBoolean served = new AtomicBoolean();
        try (FiberManager manager = FiberManager.builder(AlgorithmFactory.perThread(EarliestDeadline::new))
                .threads(1)
                .build()) {
            manager.spawn(() -> {
                computing.countDown();
                while (!served.get()) {
                    Thread.onSpinWait();
                }
            });
            computing.await();

            spawn(manager, 10, () -> served.set(true)).join();

            assertThat(manager.statistics().overtakings()).isOne();
        }
    }

    private Fiber<?> spawn(FiberManager manager, String name, long due) {
        return spawn(manager, due, () -> ran.add(name));
    }

    private static Fiber<?> spawn(FiberManager manager, long due, Runnable body) {
        return manager.fiber()
                .properties(properties -> ((Deadline) properties).setDue(Instant.ofEpochSecond(due)))
                .spawn(body);
    }
}
