package io.fiberboot.brokers;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A new priority queue on the node that {@code .ci/rabbitmq} started. */
final class TestQueue implements AutoCloseable {
    static final String URL = "FIBER_RABBITMQ_URL";

    private final String name = "jobs-" + UUID.randomUUID();
    private final Connection connection;
    private final Channel channel;

    TestQueue() throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setUri(System.getenv(URL));
        connection = factory.newConnection();
        channel = connection.createChannel();
        channel.confirmSelect();
        channel.queueDeclare(name, true, false, false, Map.of("x-max-priority", 9));
    }

    /** Returns the settings that lead an application here. */
    List<String> settings() {
        return List.of("spring.rabbitmq.addresses=" + System.getenv(URL), "jobs.queue=" + name);
    }

    void send(List<String> bodies) throws Exception {
        send(bodies, null, Map.of());
    }

    void send(List<String> bodies, Integer priority, Map<String, Object> headers) throws Exception {
        AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                .contentType("text/plain")
                .priority(priority)
                .headers(headers)
                .build();
        for (String body : bodies) {
            channel.basicPublish("", name, properties, body.getBytes(StandardCharsets.UTF_8));
        }
        channel.waitForConfirmsOrDie();
    }

    /** Returns the number of messages that no consumer has. */
    long ready() throws IOException {
        return channel.messageCount(name);
    }

    long consumers() throws IOException {
        return channel.consumerCount(name);
    }

    @Override
    public void close() throws IOException {
        try (connection) {
            channel.queueDelete(name);
        }
    }
}
