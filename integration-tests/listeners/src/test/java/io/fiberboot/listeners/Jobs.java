package io.fiberboot.listeners;

import static org.awaitility.Awaitility.await;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.autoconfigure.FiberAutoConfiguration;
import io.fiberboot.fiber.Fiber;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.awaitility.core.ConditionFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** The work of every listener here, which notes what it is given. */
final class Jobs {
    /** A job that fails the first time. */
    static final String FLAKY = "flaky";

    /** A job that ends when the gate opens. */
    static final String SLOW = "slow";

    final List<String> begun = new CopyOnWriteArrayList<>();
    final CountDownLatch gate = new CountDownLatch(1);

    abstract static class Listener {
        @Autowired
        Jobs jobs;
    }

    /** Has the only permit of the group {@code narrow} until the gate opens. */
    static class Occupant extends Listener {
        @FiberAsync(group = "narrow")
        public void occupy() throws InterruptedException {
            jobs.gate.await();
        }
    }

    /** The group {@code narrow} runs one call at a time, and refuses any other. */
    static ApplicationContextRunner application() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(AopAutoConfiguration.class, FiberAutoConfiguration.class))
                .withPropertyValues(
                        "fiber.shutdown-timeout=1s",
                        "fiber.schedulers.default.groups.narrow.max-concurrency=1",
                        "fiber.schedulers.default.groups.narrow.queue-capacity=0")
                .withBean(Jobs.class)
                .withBean(Occupant.class);
    }

    static ConditionFactory patiently() {
        return await().atMost(Duration.ofSeconds(60)).pollInterval(Duration.ofMillis(20));
    }

    Fiber<Void> run(String job) throws InterruptedException {
        boolean first = !begun.contains(job);
        begun.add(job);
        if (job.equals(FLAKY) && first) {
            throw new IllegalStateException("first try");
        }
        if (job.equals(SLOW)) {
            gate.await();
        }
        return Fiber.completed(null);
    }
}
