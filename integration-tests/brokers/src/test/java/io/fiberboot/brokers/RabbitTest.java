package io.fiberboot.brokers;

import static io.fiberboot.brokers.Applications.numbers;
import static io.fiberboot.brokers.Applications.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.annotation.FiberPriority;
import io.fiberboot.brokers.Applications.Probe;
import io.fiberboot.fiber.Fiber;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;

@Timeout(120)
@ExtendWith(OutputCaptureExtension.class)
@EnabledIfEnvironmentVariable(named = TestQueue.URL, matches = ".+")
class RabbitTest {
    /** With this, a message that is rejected by mistake is lost. */
    private static final String NO_REQUEUE = "spring.rabbitmq.listener.simple.default-requeue-rejected=false";

    private TestQueue queue;
    private ConfigurableApplicationContext context;
    private Probe probe;

    abstract static class Listener {
        @Autowired
        Probe probe;
    }

    @BeforeEach
    void createQueue() throws Exception {
        queue = new TestQueue();
    }

    @AfterEach
    void close() throws Exception {
        if (context != null) {
            probe.gate.countDown();
            context.close();
        }
        queue.close();
    }

    private void start(Class<?> listener, String... settings) {
        context = Applications.start(
                listener,
                Stream.concat(queue.settings().stream(), Stream.of(settings)).toArray(String[]::new));
        probe = context.getBean(Probe.class);
    }

    private void assertLeftAfterClose(int messages) {
        context.close();
        patiently().until(() -> queue.consumers() == 0);
        patiently().untilAsserted(() -> assertThat(queue.ready()).isEqualTo(messages));
    }

    static class Classified extends Listener {
        @RabbitListener(queues = "${jobs.queue}")
        @FiberAsync(
                priorityExpression = "#message.messageProperties.priority",
                tenantExpression = "#message.messageProperties.headers['tenant'].strip()")
        public Fiber<Void> on(String job, Message message) throws InterruptedException {
            probe.seeCaller(job);
            probe.gate.await();
            return Fiber.completed(null);
        }
    }

    @Test
    void priorityAndTenantComeFromTheMessageAndMayBeMissing() throws Exception {
        start(Classified.class);

        queue.send(List.of("full"), 7, Map.of("tenant", "acme"));
        queue.send(List.of("bare"));

        patiently()
                .untilAsserted(() ->
                        assertThat(probe.seen).containsExactlyInAnyOrder("full 7 acme fiber", "bare 0 null fiber"));
    }

    @Test
    void oneConsumerRunsAsManyAsItPrefetches() throws Exception {
        start(Classified.class);

        queue.send(numbers(300));

        patiently().until(() -> probe.seen.size() == 250);
        assertThat(queue.ready()).isEqualTo(50);
        probe.gate.countDown();
        patiently().until(() -> probe.seen.size() == 300);
        assertLeftAfterClose(0);
    }

    @Test
    void messagesThatOutlastTheShutdownTimeoutGoBack(CapturedOutput output) throws Exception {
        start(Classified.class, NO_REQUEUE, "fiber.shutdown-timeout=100ms");
        queue.send(numbers(5));
        patiently().until(() -> probe.seen.size() == 5);

        assertLeftAfterClose(5);

        assertThat(output).contains("5 messages were not handled");
    }

    static class FailingFuture extends Listener {
        @FiberAsync
        @RabbitListener(queues = "${jobs.queue}")
        public CompletableFuture<Void> on(String job) {
            return probe.see(job) ? Fiber.failed(new IllegalStateException("first try")) : Fiber.completed(null);
        }
    }

    static class FailingVoid extends Listener {
        @FiberAsync
        @RabbitListener(queues = "${jobs.queue}")
        public void on(String job) {
            if (probe.see(job)) {
                throw new IllegalStateException("first try");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {FailingFuture.class, FailingVoid.class})
    void failedMessageComesAgain(Class<?> listener) throws Exception {
        start(listener);

        queue.send(List.of("job"));

        patiently().until(() -> probe.seen.size() == 2);
        assertLeftAfterClose(0);
        assertThat(probe.seen).containsExactly("job", "job");
    }

    static class NarrowFuture extends Listener {
        @FiberAsync(group = "narrow")
        @RabbitListener(queues = "${jobs.queue}")
        public Fiber<Void> on(String job) {
            probe.see(job);
            return Fiber.completed(null);
        }
    }

    static class NarrowVoid extends Listener {
        @FiberAsync(group = "narrow")
        @RabbitListener(queues = "${jobs.queue}")
        public void on(String job) {
            probe.see(job);
        }
    }

    static class NarrowOnConsumer extends Listener {
        @FiberPriority(group = "narrow")
        @RabbitListener(queues = "${jobs.queue}")
        public void on(String job) {
            probe.see(job);
        }
    }

    static Stream<Arguments> refusals() {
        return Stream.of(
                arguments(NarrowFuture.class, Refusals.NO_QUEUE),
                arguments(NarrowFuture.class, Refusals.SHORT_WAIT),
                arguments(NarrowVoid.class, Refusals.SHORT_WAIT),
                arguments(NarrowOnConsumer.class, Refusals.NO_QUEUE));
    }

    @ParameterizedTest
    @MethodSource("refusals")
    void refusalLeavesTheBacklogInTheBrokerAndLosesNothing(Class<?> listener, String limit, CapturedOutput output)
            throws Exception {
        start(listener, limit, NO_REQUEUE, "spring.rabbitmq.listener.simple.prefetch=5");
        Refusals.begin(context);

        queue.send(numbers(20));

        patiently().until(() -> queue.ready() == 15);
        Refusals.endAfterTen(context, output);
        patiently().until(() -> probe.seen.size() >= 20);
        assertLeftAfterClose(0);
        assertThat(probe.seen).containsExactlyInAnyOrderElementsOf(numbers(20));
    }

    @ParameterizedTest
    @ValueSource(classes = {NarrowFuture.class, NarrowVoid.class})
    void closeLeavesRefusedMessagesToTheBroker(Class<?> listener) throws Exception {
        start(listener, Refusals.NO_QUEUE, NO_REQUEUE, "fiber.shutdown-timeout=100ms");
        context.getBean(RabbitListenerEndpointRegistry.class)
                .getListenerContainers()
                .forEach(container -> ((AbstractMessageListenerContainer) container).setShutdownTimeout(100));
        Refusals.begin(context);
        queue.send(numbers(20));
        patiently().until(() -> queue.ready() == 0);

        assertLeftAfterClose(20);

        assertThat(probe.seen).isEmpty();
    }
}
