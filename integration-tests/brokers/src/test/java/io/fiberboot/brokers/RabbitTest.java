package io.fiberboot.brokers;

import static io.fiberboot.brokers.Applications.numbers;
import static io.fiberboot.brokers.Applications.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.annotation.FiberPriority;
import io.fiberboot.brokers.Applications.Probe;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberRejectedException;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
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
import org.springframework.amqp.rabbit.batch.SimpleBatchingStrategy;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.core.BatchingRabbitTemplate;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.concurrent.SimpleAsyncTaskScheduler;

@Timeout(120)
@ExtendWith(OutputCaptureExtension.class)
@EnabledIfEnvironmentVariable(named = TestQueue.URL, matches = ".+")
class RabbitTest {
    /** With this, a message that is rejected by mistake is lost. */
    private static final String NO_REQUEUE = "spring.rabbitmq.listener.simple.default-requeue-rejected=false";

    private static final String DIRECT_NO_REQUEUE = "spring.rabbitmq.listener.direct.default-requeue-rejected=false";
    private static final String SIMPLE = "spring.rabbitmq.listener.type=simple";
    private static final String DIRECT = "spring.rabbitmq.listener.type=direct";
    private static final String BATCHING = "spring.rabbitmq.listener.simple.consumer-batch-enabled=true";
    private static final String BATCH_SIZE = "spring.rabbitmq.listener.simple.batch-size=3";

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

    private void shortenContainerShutdown() {
        context.getBean(RabbitListenerEndpointRegistry.class)
                .getListenerContainers()
                .forEach(container -> ((AbstractMessageListenerContainer) container).setShutdownTimeout(100));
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

    static class Backlogged extends Listener {
        @FiberAsync(group = "one", timeout = "2s")
        @RabbitListener(queues = "${jobs.queue}")
        public Fiber<Void> on(String job) throws InterruptedException {
            probe.see(job);
            Thread.sleep(100);
            return Fiber.completed(null);
        }
    }

    @Test
    void waitForAPermitDoesNotUseUpAMessagesTimeout() throws Exception {
        start(Backlogged.class, "fiber.schedulers.default.groups.one.max-concurrency=1");

        queue.send(numbers(30));

        patiently().until(() -> probe.seen.containsAll(numbers(30)));
        assertLeftAfterClose(0);
        assertThat(probe.seen).containsExactlyElementsOf(numbers(30));
    }

    static class Transacted extends Listener {

        @FiberPriority(-1)
        @RabbitListener(queues = "${jobs.queue}", containerFactory = "transacted")
        public void on(String job, Message message) {
            if (probe.see(job + " " + message.getMessageProperties().isRedelivered()) && probe.seen.size() == 1) {
                throw new FiberRejectedException(FiberRejectedException.Reason.CAPACITY, "a callee's");
            }
        }

        @Bean
        static SimpleRabbitListenerContainerFactory transacted(ConnectionFactory connections) {
            SimpleRabbitListenerContainerFactory factory = new SimpleRabbitListenerContainerFactory();
            factory.setConnectionFactory(connections);
            factory.setChannelTransacted(true);
            return factory;
        }
    }

    @Test
    void bodyInTheContainersTransactionRunsAgainOnlyAfterARollback() throws Exception {
        start(Transacted.class);

        queue.send(List.of("job"));

        patiently().untilAsserted(() -> assertThat(probe.seen).containsExactly("job false", "job true"));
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

    static Stream<Arguments> refusedAtClose() {
        return Stream.of(SIMPLE, DIRECT)
                .flatMap(type -> Stream.of(arguments(NarrowFuture.class, type), arguments(NarrowVoid.class, type)));
    }

    @ParameterizedTest
    @MethodSource("refusedAtClose")
    void closeLeavesRefusedMessagesToTheBroker(Class<?> listener, String container) throws Exception {
        start(listener, container, Refusals.NO_QUEUE, NO_REQUEUE, DIRECT_NO_REQUEUE, "fiber.shutdown-timeout=100ms");
        shortenContainerShutdown();
        Refusals.begin(context);
        queue.send(numbers(20));
        patiently().until(() -> queue.ready() == 0);

        assertLeftAfterClose(20);

        assertThat(probe.seen).isEmpty();
    }

    /** Waits at the gate, and then fails unless every message has been delivered before. */
    abstract static class FailingOnce extends Listener {
        void handle(List<Message> messages) throws InterruptedException {
            messages.forEach(message -> probe.seeCaller(new String(message.getBody(), StandardCharsets.UTF_8)));
            probe.gate.await();
            if (!messages.stream()
                    .allMatch(message -> message.getMessageProperties().isRedelivered())) {
                throw new IllegalStateException("first try");
            }
            messages.forEach(_ -> probe.see("done"));
        }
    }

    static class SingleFuture extends FailingOnce {
        @RabbitListener(queues = "${jobs.queue}")
        @FiberAsync(priorityExpression = "#message.messageProperties.priority")
        public CompletableFuture<Void> on(Message message) throws InterruptedException {
            handle(List.of(message));
            return Fiber.completed(null);
        }
    }

    static class SingleVoid extends FailingOnce {
        @RabbitListener(queues = "${jobs.queue}")
        @FiberAsync(priorityExpression = "#message.messageProperties.priority")
        public void on(Message message) throws InterruptedException {
            handle(List.of(message));
        }
    }

    static class BatchFuture extends FailingOnce {
        @RabbitListener(queues = "${jobs.queue}")
        @FiberAsync(priorityExpression = "#messages[0].messageProperties.priority")
        public Fiber<Void> on(List<Message> messages) throws InterruptedException {
            handle(messages);
            return Fiber.completed(null);
        }
    }

    static class BatchVoid extends FailingOnce {
        @RabbitListener(queues = "${jobs.queue}")
        @FiberAsync(priorityExpression = "#messages[0].messageProperties.priority")
        public void on(List<Message> messages) throws InterruptedException {
            handle(messages);
        }
    }

    static Stream<Arguments> otherContainers() {
        return Stream.of(
                arguments(SingleFuture.class, DIRECT),
                arguments(SingleVoid.class, DIRECT),
                arguments(BatchFuture.class, BATCHING),
                arguments(BatchVoid.class, BATCHING));
    }

    @ParameterizedTest
    @MethodSource("otherContainers")
    void directAndBatchBodiesRunAtTheirPriorityAndComeAgainAfterAFailure(Class<?> listener, String container)
            throws Exception {
        queue.send(numbers(3), 7, Map.of());
        start(listener, container, BATCH_SIZE);

        probe.gate.countDown();

        patiently().until(() -> Collections.frequency(probe.seen, "done") == 3);
        assertLeftAfterClose(0);
        assertThat(probe.seen).containsOnly("0 7 null fiber", "1 7 null fiber", "2 7 null fiber", "done");
    }

    @ParameterizedTest
    @MethodSource("otherContainers")
    void directAndBatchMessagesGoBackIfTheirBodiesNeverEnd(Class<?> listener, String container) throws Exception {
        queue.send(numbers(3), 7, Map.of());
        start(listener, container, BATCH_SIZE, NO_REQUEUE, DIRECT_NO_REQUEUE, "fiber.shutdown-timeout=100ms");
        shortenContainerShutdown();
        patiently().until(() -> !probe.seen.isEmpty() && queue.ready() == 0);

        assertLeftAfterClose(3);
    }

    /** The first part ends at once, and the last fails once, after the gate has opened. */
    abstract static class TakingParts extends Listener {
        Fiber<Void> handle(String job) throws InterruptedException {
            boolean first = probe.see(job);
            if (job.equals("4") && first) {
                probe.gate.await();
                throw new IllegalStateException("first try");
            }
            return Fiber.completed(null);
        }
    }

    static class PartByPart extends TakingParts {
        @FiberAsync
        @RabbitListener(queues = "${jobs.queue}")
        public Fiber<Void> on(String job) throws InterruptedException {
            return handle(job);
        }
    }

    static class AllParts extends TakingParts {
        @FiberAsync
        @RabbitListener(queues = "${jobs.queue}", batch = "true")
        public Fiber<Void> on(List<String> jobs) throws InterruptedException {
            for (String job : jobs) {
                handle(job);
            }
            return Fiber.completed(null);
        }
    }

    static Stream<Arguments> producersBatches() {
        return Stream.of(
                arguments(PartByPart.class, SIMPLE),
                arguments(PartByPart.class, DIRECT),
                arguments(AllParts.class, SIMPLE));
    }

    @ParameterizedTest
    @MethodSource("producersBatches")
    void producersBatchIsSettledOnceWhenAllItsPartsHaveEnded(
            Class<?> listener, String container, CapturedOutput output) {
        start(listener, container);
        BatchingRabbitTemplate producer = new BatchingRabbitTemplate(
                context.getBean(ConnectionFactory.class),
                new SimpleBatchingStrategy(5, Integer.MAX_VALUE, 600_000),
                new SimpleAsyncTaskScheduler());

        numbers(5)
                .forEach(job -> producer.convertAndSend(context.getEnvironment().getProperty("jobs.queue"), job));
        patiently().until(() -> probe.seen.size() == 5);
        probe.gate.countDown();

        patiently().until(() -> probe.seen.size() == 10);
        assertLeftAfterClose(0);
        assertThat(numbers(5)).allMatch(job -> Collections.frequency(probe.seen, job) == 2);
        assertThat(output).doesNotContain("unknown delivery tag");
    }
}
