package io.fiberboot.brokers;

import static io.fiberboot.brokers.Applications.numbers;
import static io.fiberboot.brokers.Applications.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.annotation.FiberPriority;
import io.fiberboot.brokers.Applications.Occupant;
import io.fiberboot.brokers.Applications.Probe;
import io.fiberboot.fiber.ThisFiber;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;
import org.springframework.messaging.handler.annotation.Header;

@Timeout(120)
@ExtendWith(OutputCaptureExtension.class)
class KafkaTest {
    private static EmbeddedKafkaBroker broker;
    private static Admin admin;

    /** Also the name of the consumer group. */
    private final String topic = "jobs-" + UUID.randomUUID();

    private ConfigurableApplicationContext context;
    private Probe probe;

    abstract static class Listener {
        @Autowired
        Probe probe;
    }

    @BeforeAll
    @Timeout(120)
    static void startBroker() {
        broker = new EmbeddedKafkaKraftBroker(1, 1)
                .brokerProperties(Map.of("group.initial.rebalance.delay.ms", "0", "offsets.topic.num.partitions", "1"));
        broker.afterPropertiesSet();
        admin = Admin.create(Map.of("bootstrap.servers", broker.getBrokersAsString()));
    }

    @AfterAll
    static void stopBroker() {
        admin.close();
        broker.destroy();
    }

    @AfterEach
    void close() {
        if (context != null) {
            probe.gate.countDown();
            context.close();
        }
    }

    private void start(Class<?> listener, int partitions) throws Exception {
        admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1)))
                .all()
                .get();
        context = Applications.start(
                listener,
                Refusals.NO_QUEUE,
                "jobs.topic=" + topic,
                "spring.kafka.bootstrap-servers=" + broker.getBrokersAsString(),
                "spring.kafka.consumer.group-id=" + topic,
                "spring.kafka.consumer.auto-offset-reset=earliest",
                "spring.kafka.consumer.properties.heartbeat.interval.ms=200");
        probe = context.getBean(Probe.class);
    }

    @SuppressWarnings("unchecked")
    private void send(int partition, List<String> bodies) {
        KafkaTemplate<String, String> template = context.getBean(KafkaTemplate.class);
        for (String body : bodies) {
            ProducerRecord<String, String> job = new ProducerRecord<>(topic, partition, null, body);
            job.headers().add("priority", String.valueOf(partition + 5).getBytes(StandardCharsets.UTF_8));
            job.headers().add("tenant", "acme".getBytes(StandardCharsets.UTF_8));
            template.send(job).join();
        }
    }

    private long committed() throws Exception {
        return admin.listConsumerGroupOffsets(topic).partitionsToOffsetAndMetadata().get().values().stream()
                .filter(Objects::nonNull)
                .mapToLong(OffsetAndMetadata::offset)
                .sum();
    }

    static class Classified extends Listener {
        @KafkaListener(topics = "${jobs.topic}", concurrency = "3")
        @FiberAsync(priorityExpression = "#priority", tenantExpression = "#tenant")
        public void on(
                String job,
                @Header(name = "priority", required = false) String priority,
                @Header(name = "tenant", required = false) String tenant)
                throws Exception {
            probe.seeCaller(job);
            probe.gate.await();
        }
    }

    @Test
    void partitionsRunAtOnceAndAreCommittedOnlyAfterTheirBodies() throws Exception {
        start(Classified.class, 3);
        patiently()
                .until(() -> admin.describeConsumerGroups(List.of(topic)).all().get().get(topic).members().stream()
                                .filter(member ->
                                        member.assignment().topicPartitions().size() == 1)
                                .count()
                        == 3);

        for (int partition = 0; partition < 3; partition++) {
            send(partition, List.of("first", "second"));
        }

        patiently().until(() -> probe.seen.size() >= 3);
        assertThat(committed()).isZero();
        assertThat(probe.seen)
                .containsExactlyInAnyOrder("first 5 acme fiber", "first 6 acme fiber", "first 7 acme fiber");
        probe.gate.countDown();
        patiently().until(() -> committed() == 6);
        assertThat(probe.seen).hasSize(6);
    }

    static class OnConsumer extends Listener {
        @KafkaListener(topics = "${jobs.topic}")
        @FiberPriority(priorityExpression = "#priority", tenantExpression = "#tenant")
        public void on(String job, @Header("priority") String priority, @Header("tenant") String tenant) {
            probe.seeCaller(job);
        }
    }

    @Test
    void fiberPriorityGivesTheConsumerThePriorityAndTenant() throws Exception {
        start(OnConsumer.class, 1);

        send(0, List.of("job"));

        patiently().until(() -> committed() == 1);
        assertThat(probe.seen).containsExactly("job 5 acme thread");
    }

    static class Failing extends Listener {
        @FiberAsync
        @KafkaListener(topics = "${jobs.topic}")
        public void on(String job) {
            if (probe.see(job) && job.equals("1")) {
                throw new IllegalStateException("first try");
            }
        }
    }

    @Test
    void failedRecordIsRetriedBeforeTheNext() throws Exception {
        start(Failing.class, 1);

        send(0, numbers(3));

        patiently().until(() -> committed() == 3);
        assertThat(probe.seen).containsExactly("0", "1", "1", "2");
    }

    static class Late extends Listener {
        @FiberAsync(timeout = "500ms")
        @KafkaListener(topics = "${jobs.topic}")
        public void on(String job) throws InterruptedException {
            if (probe.see("begin")) {
                try {
                    probe.gate.await();
                } finally {
                    // Long enough for the container to try again, if it had been told of the timeout.
                    ThisFiber.shielded(() -> Thread.sleep(Duration.ofSeconds(1)));
                    probe.see("end");
                }
            }
        }
    }

    @Test
    void bodyThatOutlastsItsTimeoutEndsBeforeTheRetry() throws Exception {
        start(Late.class, 1);

        send(0, numbers(1));

        patiently().until(() -> committed() == 1);
        assertThat(probe.seen).startsWith("begin", "end", "begin");
    }

    static class Narrow extends Listener {
        @FiberAsync(group = "narrow")
        @KafkaListener(topics = "${jobs.topic}")
        public void on(String job) {
            probe.see(job);
        }
    }

    static class NarrowCallee extends Listener {
        @Autowired
        Occupant callee;

        @FiberPriority(-1)
        @KafkaListener(topics = "${jobs.topic}")
        public void on(String job) throws InterruptedException {
            callee.occupy(new CountDownLatch(0)).join();
            probe.see(job);
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {Narrow.class, NarrowCallee.class})
    void refusedRecordIsNeitherSkippedNorOvertaken(Class<?> listener, CapturedOutput output) throws Exception {
        start(listener, 1);
        Refusals.begin(context);

        send(0, numbers(20));
        Refusals.endAfterTen(context, output);

        patiently().until(() -> committed() == 20);
        assertThat(probe.seen).containsExactlyElementsOf(numbers(20));
    }

    /** Starts when the test says so, so that one poll finds all the records. */
    static class Batch extends Listener {
        @KafkaListener(topics = "${jobs.topic}", batch = "true", autoStartup = "false")
        @FiberAsync(priorityExpression = "#jobs.size()")
        public void on(List<String> jobs) throws InterruptedException {
            probe.seeCaller(jobs.toString());
            probe.gate.await();
            if (probe.seen.size() == 1) {
                throw failure();
            }
        }

        RuntimeException failure() {
            return new IllegalStateException("first try");
        }
    }

    static class BatchNamingTheRecord extends Batch {
        @Override
        RuntimeException failure() {
            return new BatchListenerFailedException("first try", 1);
        }
    }

    static Stream<Arguments> batches() {
        return Stream.of(
                arguments(Batch.class, "[0, 1, 2] 3 null fiber"),
                arguments(BatchNamingTheRecord.class, "[1, 2] 2 null fiber"));
    }

    @ParameterizedTest
    @MethodSource("batches")
    void batchIsCommittedOnlyAfterItsBodyAndRetriedAsItsFailureAsks(Class<?> listener, String retry) throws Exception {
        start(listener, 1);
        send(0, numbers(3));

        context.getBean(KafkaListenerEndpointRegistry.class)
                .getListenerContainers()
                .forEach(Lifecycle::start);

        patiently().until(() -> !probe.seen.isEmpty());
        assertThat(committed()).isZero();
        probe.gate.countDown();
        patiently().until(() -> committed() == 3);
        assertThat(probe.seen).containsExactly("[0, 1, 2] 3 null fiber", retry);
    }
}
