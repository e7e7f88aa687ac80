package io.fiberboot.brokers;

import static org.awaitility.Awaitility.await;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.fiber.ThisFiber;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;

/** Starts an application that has one listener, and Spring Boot's default settings apart from those given. */
final class Applications {
    private Applications() {}

    @EnableAutoConfiguration
    @Import({Probe.class, Occupant.class})
    static class Base {}

    /** What a listener tells its test, and a gate at which it can wait. */
    static final class Probe {
        final List<String> seen = new CopyOnWriteArrayList<>();
        final CountDownLatch gate = new CountDownLatch(1);

        void seeCaller(String body) {
            FiberProperties own = FiberContext.active().properties();
            seen.add("%s %d %s %s"
                    .formatted(
                            body,
                            own.getPriority(),
                            own.getTenant(),
                            ThisFiber.current().isPresent() ? "fiber" : "thread"));
        }

        /** Returns whether this is the first time. */
        synchronized boolean see(String event) {
            boolean first = !seen.contains(event);
            seen.add(event);
            return first;
        }
    }

    /** Has the only permit of the group {@code narrow} until the gate opens. */
    static class Occupant {
        @FiberAsync(group = "narrow")
        public Fiber<Void> occupy(CountDownLatch gate) throws InterruptedException {
            gate.await();
            return Fiber.completed(null);
        }
    }

    static ConfigurableApplicationContext start(Class<?> listener, String... settings) {
        return new SpringApplicationBuilder(Base.class, listener)
                .bannerMode(Banner.Mode.OFF)
                .properties("fiber.schedulers.default.groups.narrow.max-concurrency=1")
                .properties(settings)
                .run();
    }

    static ConditionFactory patiently() {
        return await().atMost(Duration.ofSeconds(90)).pollInterval(Duration.ofMillis(20));
    }

    static List<String> numbers(int count) {
        return IntStream.range(0, count).mapToObj(String::valueOf).toList();
    }
}
