package io.fiberboot.listeners;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.RETURNS_SELF;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import com.rabbitmq.client.amqp.Connection;
import com.rabbitmq.client.amqp.Consumer;
import com.rabbitmq.client.amqp.ConsumerBuilder;
import com.rabbitmq.client.amqp.Message;
import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.annotation.FiberPriority;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.rabbit.annotation.EnableRabbit;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbitmq.client.config.RabbitAmqpListenerContainerFactory;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.event.ContextClosedEvent;

/** Spring's container for RabbitMQ's AMQP 1.0 client, over a mock of that client, which needs RabbitMQ 4. */
class RabbitAmqpTest extends ListenerContract {
    private final ExecutorService dispatcher = Executors.newSingleThreadExecutor();
    private final AtomicLong unacknowledged = new AtomicLong();
    private volatile Consumer.MessageHandler handler;

    @EnableRabbit
    static class Rabbit {}

    static class Waited extends Jobs.Listener {
        @RabbitListener(queues = "jobs")
        @FiberAsync(group = "narrow")
        public void on(String job) throws InterruptedException {
            jobs.run(job);
        }
    }

    static class Followed extends Jobs.Listener {
        @RabbitListener(queues = "jobs")
        @FiberAsync(group = "narrow")
        public CompletableFuture<Void> on(String job) throws InterruptedException {
            return jobs.run(job);
        }
    }

    static class OnConsumer extends Jobs.Listener {
        @RabbitListener(queues = "jobs")
        @FiberPriority(group = "narrow")
        public void on(String job) throws InterruptedException {
            jobs.run(job);
        }
    }

    static class Unlimited extends Jobs.Listener {
        @RabbitListener(queues = "jobs")
        @FiberAsync
        public CompletableFuture<Void> on(String job) throws InterruptedException {
            return jobs.run(job);
        }
    }

    @AfterAll
    void stopDispatcher() {
        dispatcher.shutdownNow();
    }

    @Override
    List<Class<?>> listeners() {
        return List.of(Waited.class, Followed.class, OnConsumer.class);
    }

    @Override
    ApplicationContextRunner application() {
        unacknowledged.set(0);
        Consumer consumer = mock();
        when(consumer.unsettledMessageCount()).thenAnswer(_ -> unacknowledged.get());
        ConsumerBuilder builder = mock(RETURNS_SELF);
        when(builder.build()).thenReturn(consumer);
        when(builder.messageHandler(any())).thenAnswer(call -> {
            handler = call.getArgument(0);
            return builder;
        });
        Connection connection = mock();
        when(connection.consumerBuilder()).thenReturn(builder);
        return Jobs.application()
                .withUserConfiguration(Rabbit.class)
                .withBean(
                        "rabbitListenerContainerFactory",
                        RabbitAmqpListenerContainerFactory.class,
                        () -> new RabbitAmqpListenerContainerFactory(() -> connection));
    }

    @Override
    void send(String job) {
        Message message = mock();
        when(message.body()).thenReturn(job.getBytes(UTF_8));
        when(message.contentType()).thenReturn("text/plain");
        Consumer.Context context = mock();
        Runnable deliver = () -> handler.handle(context, message);
        doAnswer(_ -> unacknowledged.decrementAndGet()).when(context).accept();
        doAnswer(_ -> dispatcher.submit(deliver)).when(context).requeue();
        unacknowledged.incrementAndGet();
        dispatcher.execute(deliver);
    }

    @Override
    long unacknowledged() {
        return unacknowledged.get();
    }

    @Test
    void consumerGoesOnDuringTheBodyOfAFuture() throws Exception {
        assertThatConsumerGoesOnDuringABody(Unlimited.class);
    }

    /** This container waits for its messages when it stops, so one that was left unsettled would hold up the close. */
    @Test
    void messageThatComesDuringTheCloseIsStillHandled() {
        application()
                .withBean(Unlimited.class)
                .withInitializer(context -> context.addApplicationListener(event -> {
                    if (event instanceof ContextClosedEvent) {
                        send("late");
                    }
                }))
                .run(context -> {
                    Jobs jobs = context.getBean(Jobs.class);

                    context.close();

                    assertThat(jobs.begun).containsExactly("late");
                    assertThat(unacknowledged()).isZero();
                });
    }
}
