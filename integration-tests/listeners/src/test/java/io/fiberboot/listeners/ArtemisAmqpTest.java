package io.fiberboot.listeners;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.annotation.FiberAsync;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Sender;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.client.SingleAmqpConnectionFactory;
import org.springframework.amqp.client.annotation.AmqpListener;
import org.springframework.amqp.client.config.EnableAmqp;
import org.springframework.amqp.client.config.MethodAmqpMessageListenerContainerFactory;
import org.springframework.amqp.core.AmqpAcknowledgment;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Spring's own client for AMQP 1.0, on an embedded Artemis. */
class ArtemisAmqpTest extends ListenerContract {
    private final Client client = Client.create();
    private ActiveMQServer server;
    private SingleAmqpConnectionFactory connections;
    private Queue queue;

    @EnableAmqp
    static class Amqp {}

    static class Followed extends Jobs.Listener {
        @AmqpListener(addresses = "${jobs.queue}", defaultRequeueRejected = "true", receiveTimeout = "50")
        @FiberAsync(group = "narrow")
        public CompletableFuture<Void> on(String job) throws InterruptedException {
            return jobs.run(job);
        }
    }

    static class Unlimited extends Jobs.Listener {
        @AmqpListener(addresses = "${jobs.queue}", defaultRequeueRejected = "true", receiveTimeout = "50")
        @FiberAsync
        public CompletableFuture<Void> on(String job) throws InterruptedException {
            return jobs.run(job);
        }
    }

    static class AcceptedAtOnce extends Jobs.Listener {
        @AmqpListener(addresses = "${jobs.queue}")
        @FiberAsync
        public void on(String job) throws InterruptedException {
            jobs.run(job);
        }
    }

    static class Manual extends Jobs.Listener {
        @AmqpListener(addresses = "${jobs.queue}", autoAccept = "false", receiveTimeout = "50")
        @FiberAsync(group = "narrow")
        public void on(String job, AmqpAcknowledgment acknowledgment) throws InterruptedException {
            jobs.run(job);
            acknowledgment.acknowledge();
        }
    }

    @BeforeAll
    void startServer() throws Exception {
        server = ActiveMQServers.newActiveMQServer(new ConfigurationImpl()
                .setPersistenceEnabled(false)
                .setSecurityEnabled(false)
                .setJMXManagementEnabled(false)
                .setMaxDiskUsage(-1)
                .addAcceptorConfiguration("amqp", "tcp://127.0.0.1:0?protocols=AMQP"));
        server.start();
        connections = new SingleAmqpConnectionFactory(client)
                .setHost("127.0.0.1")
                .setPort(server.getRemotingService().getAcceptor("amqp").getActualPort());
    }

    @AfterAll
    void stopServer() throws Exception {
        connections.destroy();
        client.close();
        server.stop();
    }

    @Override
    List<Class<?>> listeners() {
        return List.of(Followed.class, Manual.class);
    }

    @Override
    ApplicationContextRunner application() throws Exception {
        String name = "jobs-" + UUID.randomUUID();
        queue = server.createQueue(QueueConfiguration.of(name).setRoutingType(RoutingType.ANYCAST));
        return Jobs.application()
                .withPropertyValues("jobs.queue=" + name)
                .withUserConfiguration(Amqp.class)
                .withBean("amqpListenerContainerFactory", MethodAmqpMessageListenerContainerFactory.class, () -> {
                    var containers = new MethodAmqpMessageListenerContainerFactory(connections);
                    containers.setErrorHandler(_ -> {}); // Without one, Spring ends a consumer whose listener throws.
                    return containers;
                });
    }

    @Override
    void send(String job) throws Exception {
        try (Sender sender =
                connections.getConnection().openSender(queue.getName().toString())) {
            sender.send(Message.create(job.getBytes(UTF_8)).contentType("text/plain"))
                    .awaitAccepted();
        }
    }

    @Override
    long unacknowledged() {
        return queue.getMessageCount();
    }

    @Test
    void consumerGoesOnDuringTheBodyOfAFuture() throws Exception {
        assertThatConsumerGoesOnDuringABody(Unlimited.class);
    }

    @Test
    void listenerWhoseMessagesAreAcceptedBeforeItRunsStopsStartUp() throws Exception {
        application()
                .withBean(AcceptedAtOnce.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll("AcceptedAtOnce.on", "Return CompletableFuture"));
    }
}
