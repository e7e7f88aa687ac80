package io.fiberboot.annotation;

import static io.fiberboot.annotation.Contexts.fibers;
import static io.fiberboot.annotation.Contexts.here;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.fiberboot.fiber.AlgorithmWithProperties;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.testing.Gate;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

class PriorityTest {
    private final ApplicationContextRunner runner = fibers().withBean(Service.class)
            .withBean("ranking", Ranking.class)
            .withPropertyValues(
                    "fiber.schedulers.default.threads=1",
                    "fiber.schedulers.default.spare-threads=0",
                    "fiber.priorities.bulk=-10",
                    "fiber.priorities.very-urgent=10");

    public record Job(boolean vip) {}

    enum Level {
        VERY_URGENT
    }

    public static class Ranking {
        public int of(String text) {
            return text.length();
        }
    }

    static class Service {
        @FiberAsync(priority = -10)
        public Fiber<Boolean> bulk(List<String> order, String name) {
            return Fiber.completed(order.add(name));
        }

        @FiberAsync(priority = 10)
        public Fiber<Boolean> urgent(List<String> order, String name) {
            return Fiber.completed(order.add(name));
        }

        @FiberAsync
        public Fiber<String> unspecified() {
            return here();
        }

        @FiberAsync(priority = 0)
        public Fiber<String> zero() {
            return here();
        }

        @FiberAsync(priority = Integer.MIN_VALUE)
        public Fiber<String> lowest() {
            return here();
        }

        @FiberAsync(priorityExpression = "#job.vip ? 'very-urgent' : 'bulk'")
        public Fiber<String> byName(Job job) {
            return here();
        }

        @FiberAsync(priorityExpression = "#p0")
        public Fiber<String> byValue(Object value) {
            return here();
        }

        @FiberAsync(priorityExpression = "very-urgent")
        public Fiber<String> byBareName() {
            return here();
        }

        @FiberAsync(priorityExpression = "@ranking.of(#text)")
        public Fiber<String> byBean(String text) {
            return here();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"shared-work", "round-robin", "work-stealing"})
    void urgentAndPromotedCallsOvertakeBulkOnes(String algorithm) {
        runner.withPropertyValues("fiber.schedulers.default.algorithm=" + algorithm)
                .run(context -> {
                    Service service = context.getBean(Service.class);
                    List<String> order = new CopyOnWriteArrayList<>();
                    Gate busy = Gate.hold(context.getBean(FiberManager.class));
                    Fiber<Boolean> last = service.bulk(order, "bulk");
                    service.bulk(order, "promoted").properties().setPriority(5);
                    service.urgent(order, "urgent");
                    busy.close();
                    last.get();

                    assertThat(order).containsExactly("urgent", "promoted", "bulk");
                });
    }

    @ParameterizedTest
    @ValueSource(ints = {-10, 10})
    void callThatNamesNoPriorityTakesThatOfTheCallingFiber(int callers) {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            Fiber<List<Fiber<String>>> caller = context.getBean(FiberManager.class)
                    .fiber()
                    .priority(callers)
                    .spawn(() -> List.of(service.unspecified(), service.zero(), service.lowest()));

            assertThat(caller.get())
                    .extracting(call -> call.properties().getPriority())
                    .containsExactly(callers, 0, Integer.MIN_VALUE);
            assertThat(service.unspecified().properties().getPriority()).isZero();
        });
    }

    @Test
    void expressionGivesANumberOrAName() {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            assertThat(Stream.of(
                                    service.byName(new Job(true)),
                                    service.byName(new Job(false)),
                                    service.byValue(7),
                                    service.byValue("-3"),
                                    service.byValue(Level.VERY_URGENT),
                                    service.byValue(1L << 31),
                                    service.byBareName(),
                                    service.byBean("four"))
                            .map(fiber -> fiber.properties().getPriority()))
                    .containsExactly(10, -10, 7, -3, 10, Integer.MAX_VALUE, 10, 4);
        });
    }

    @Test
    void valueThatIsNoPriorityThrowsAtTheCaller() {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> service.byValue("soon"))
                    .withMessageContainingAll("Service.byValue(Object)", "soon", "bulk, very-urgent");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> service.byValue(null))
                    .withMessageContaining("gave null");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> service.byName(null))
                    .withMessageContaining("Service.byName(Job)");
        });
    }

    static final class Region extends FiberProperties {
        volatile String name = "nobody";

        Region(FiberContext context) {
            super(context);
        }
    }

    static final class RegionRecorder extends AlgorithmWithProperties<Region> {
        final List<String> queued = new CopyOnWriteArrayList<>();
        private final Queue<FiberContext> ready = new ArrayDeque<>();

        @Override
        protected Region newProperties(FiberContext fiber) {
            return new Region(fiber);
        }

        @Override
        protected void awakened(FiberContext fiber, Region region) {
            queued.add(region.name + " at " + region.getPriority());
            ready.add(fiber);
        }

        @Override
        protected void propertyChange(FiberContext fiber, Region region) {}

        @Override
        public FiberContext pickNext() {
            return ready.poll();
        }

        @Override
        public boolean hasReadyFibers() {
            return !ready.isEmpty();
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Regions {
        @Bean
        FiberPropertiesCustomizer regionFromTheFirstArgument() {
            return (properties, invocation) -> {
                if (properties instanceof Region region && invocation.getArguments().length > 0) {
                    region.name = String.valueOf(invocation.getArguments()[0]);
                }
            };
        }
    }

    @Test
    void priorityAndCustomPropertiesAreSetBeforeTheFiberIsQueued() {
        runner.withBean("recorder", RegionRecorder.class)
                .withPropertyValues("fiber.schedulers.default.algorithm=recorder")
                .withUserConfiguration(Regions.class)
                .run(context -> {
                    context.getBean(Service.class).byBean("acme").get();
                    assertThat(context.getBean(RegionRecorder.class).queued)
                            .first()
                            .isEqualTo("acme at 4");
                });
    }
}
