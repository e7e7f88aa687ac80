package io.fiberboot.listeners;

import static software.amazon.awssdk.services.sqs.model.QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES;
import static software.amazon.awssdk.services.sqs.model.QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES_NOT_VISIBLE;

import io.awspring.cloud.sqs.annotation.SqsListener;
import io.awspring.cloud.sqs.config.SqsBootstrapConfiguration;
import io.awspring.cloud.sqs.config.SqsMessageListenerContainerFactory;
import io.awspring.cloud.sqs.listener.errorhandler.ImmediateRetryAsyncErrorHandler;
import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.annotation.FiberPriority;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.elasticmq.rest.sqs.SQSRestServer;
import org.elasticmq.rest.sqs.SQSRestServerBuilder;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Import;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sqs.SqsAsyncClient;

/** Spring Cloud AWS on ElasticMQ. */
class SqsTest extends ListenerContract {
    private SQSRestServer server;
    private SqsAsyncClient client;
    private String queueUrl;

    @Import(SqsBootstrapConfiguration.class)
    static class Sqs {}

    static class Waited extends Jobs.Listener {
        @SqsListener("${jobs.queue}")
        @FiberAsync(group = "narrow")
        public void on(String job) throws InterruptedException {
            jobs.run(job);
        }
    }

    static class Followed extends Jobs.Listener {
        @SqsListener("${jobs.queue}")
        @FiberAsync(group = "narrow")
        public CompletableFuture<Void> on(String job) throws InterruptedException {
            return jobs.run(job);
        }
    }

    static class OnConsumer extends Jobs.Listener {
        @SqsListener("${jobs.queue}")
        @FiberPriority(group = "narrow")
        public void on(String job) throws InterruptedException {
            jobs.run(job);
        }
    }

    static class Unlimited extends Jobs.Listener {
        @SqsListener("${jobs.queue}")
        @FiberAsync
        public CompletableFuture<Void> on(String job) throws InterruptedException {
            return jobs.run(job);
        }
    }

    /** The client is told everything, so that it reads no profile and asks no metadata service. */
    @BeforeAll
    void startServer() {
        server = SQSRestServerBuilder.withInterface("127.0.0.1")
                .withDynamicPort()
                .start();
        client = SqsAsyncClient.builder()
                .endpointOverride(URI.create("http://127.0.0.1:"
                        + server.waitUntilStarted().localAddress().getPort()))
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create("fake", "fake")))
                .region(Region.US_EAST_1)
                .defaultsMode(DefaultsMode.STANDARD)
                .overrideConfiguration(settings ->
                        settings.defaultProfileFile(ProfileFile.aggregator().build()))
                .build();
    }

    @AfterAll
    void stopServer() {
        client.close();
        server.stopAndWait();
    }

    @Override
    List<Class<?>> listeners() {
        return List.of(Waited.class, Followed.class, OnConsumer.class);
    }

    @Override
    ApplicationContextRunner application() {
        String name = "jobs-" + UUID.randomUUID();
        queueUrl = client.createQueue(queue -> queue.queueName(name)).join().queueUrl();
        return Jobs.application()
                .withPropertyValues("jobs.queue=" + name)
                .withUserConfiguration(Sqs.class)
                .withBean(
                        "defaultSqsListenerContainerFactory",
                        SqsMessageListenerContainerFactory.class,
                        this::containers);
    }

    private SqsMessageListenerContainerFactory<Object> containers() {
        return SqsMessageListenerContainerFactory.builder()
                .sqsAsyncClient(client)
                .errorHandler(new ImmediateRetryAsyncErrorHandler<>())
                .configure(options -> options.pollTimeout(Duration.ofSeconds(1))
                        .maxDelayBetweenPolls(Duration.ofMillis(50))
                        .acknowledgementInterval(Duration.ZERO)
                        .acknowledgementThreshold(0)
                        .listenerShutdownTimeout(Duration.ZERO))
                .build();
    }

    @Override
    void send(String job) {
        client.sendMessage(message -> message.queueUrl(queueUrl).messageBody(job))
                .join();
    }

    @Override
    long unacknowledged() {
        return client
                .getQueueAttributes(queue -> queue.queueUrl(queueUrl)
                        .attributeNames(APPROXIMATE_NUMBER_OF_MESSAGES, APPROXIMATE_NUMBER_OF_MESSAGES_NOT_VISIBLE))
                .join()
                .attributes()
                .values()
                .stream()
                .mapToLong(Long::parseLong)
                .sum();
    }

    @Test
    void messageOfAFutureIsDeletedWhenItsOwnBodyHasEnded() throws Exception {
        assertThatConsumerGoesOnDuringABody(Unlimited.class);
    }
}
