package io.fiberboot.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fiberboot.fiber.AlgorithmFactory;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberState;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Creates the managers of a test and closes them. It fails the test if a fiber or a thread is left over. */
public final class Managers implements AfterEachCallback {
    private static final AtomicInteger NAMES = new AtomicInteger();

    private final List<FiberManager> managers = new CopyOnWriteArrayList<>();

    /** Waits for a condition, polling often. */
    public static ConditionFactory eventually() {
        return await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(2))
                .pollInSameThread()
                .atMost(Duration.ofSeconds(60));
    }

    public static void awaitState(Fiber<?> fiber, FiberState state) {
        eventually().until(fiber::fiberState, state::equals);
    }

    public static List<Thread> threadsOf(FiberManager manager) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("fiber-" + manager.name() + "-"))
                .toList();
    }

    public FiberManager start(AlgorithmFactory algorithm, int threads) {
        return start(FiberManager.builder(algorithm).threads(threads));
    }

    public FiberManager start(FiberManager.Builder builder) {
        FiberManager manager = builder.name("test" + NAMES.incrementAndGet()).build();
        managers.add(manager);
        return manager;
    }

    @Override
    public void afterEach(ExtensionContext context) {
        try {
            if (context.getExecutionException().isEmpty()) {
                managers.forEach(Managers::closeAndCheck);
            }
        } finally {
            managers.forEach(FiberManager::closeNow);
            managers.clear();
        }
    }

    private static void closeAndCheck(FiberManager manager) {
        eventually()
                .untilAsserted(() ->
                        assertThat(manager.fibers()).as("fibers left over").isEmpty());
        manager.close();
        eventually().untilAsserted(() -> {
            assertThat(manager.statistics().unfinished()).as("unfinished").isZero();
            assertThat(manager.statistics().admitted()).as("admitted").isZero();
            assertThat(threadsOf(manager)).as("threads left over").isEmpty();
        });
    }
}
