package io.fiberboot.libraries;

import java.util.List;
import java.util.concurrent.CompletionStage;
import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.annotation.FiberSetupException;
import io.fiberboot.fiber.Fiber;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import static org.assertj.core.api.Assertions.assertThat;
import static io.fiberboot.libraries.Fixtures.fibers;

import com.rabbitmq.client.Channel;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.amqp.rabbit.annotation.RabbitHandler;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.kafka.annotation.KafkaHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.listener.AcknowledgingMessageListener;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.messaging.handler.invocation.InvocableHandlerMethod;

/** No container is started, so nothing connects to a broker. */
class RabbitAndKafkaTest {

    static class VoidRabbit {
        @FiberAsync
        @RabbitListener(queues = "orders")
        public void on(String order) {}
    }

    @RabbitListener(queues = "orders")
    static class VoidRabbitHandler {
        @FiberAsync
        @RabbitHandler
        public void on(String order) {}
    }

    static class VoidKafka {
        @FiberAsync
        @KafkaListener(topics = "orders")
        public void on(String order) {}
    }

    @FiberAsync
    @KafkaListener(topics = "orders")
    static class VoidKafkaHandler {
        @KafkaHandler
        public void on(String order) {}
    }

    static class StageKafka {
        @FiberAsync
        @KafkaListener(topics = "orders")
        public CompletionStage<Void> on(String order) {
            return Fiber.completed(null);
        }
    }

    static class KafkaInterface implements MessageListener<String, String> {
        @Override
        @FiberAsync
        public void onMessage(ConsumerRecord<String, String> order) {}
    }

    @ParameterizedTest
    @ValueSource(classes = {VoidRabbit.class, VoidRabbitHandler.class, VoidKafka.class, VoidKafkaHandler.class, StageKafka.class, KafkaInterface.class})
    void listenerThatWouldLoseMessagesStopsStartUp(Class<?> listener) {
        fibers().withBean(listener).run(context -> assertThat(context)
                .getFailure()
                .isInstanceOf(FiberSetupException.class)
                .hasMessageContainingAll(listener.getSimpleName() + ".on", "acknowledge", listener == KafkaInterface.class ? "join()" : "Return CompletableFuture"));
    }

    static class Safe {
        @FiberAsync
        @RabbitListener(queues = "orders")
        @KafkaListener(topics = "orders")
        public Fiber<Void> followed(String order) {
            return Fiber.completed(null);
        }

        @FiberAsync
        @RabbitListener(queues = "orders", ackMode = "MANUAL")
        public void manualRabbit(String order, Channel channel) {}

        @FiberAsync
        @KafkaListener(topics = "orders")
        public void manualKafka(String order, Acknowledgment acknowledgment) {}
    }

    static class ManualKafkaInterface implements AcknowledgingMessageListener<String, String> {
        @Override
        @FiberAsync
        public void onMessage(ConsumerRecord<String, String> order, Acknowledgment acknowledgment) {}
    }

    @Test
    void listenerThatReturnsAFutureOrAcknowledgesByItselfIsAccepted() {
        fibers().withBean(Safe.class).withBean(ManualKafkaInterface.class).run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void bothLibrariesPostponeTheAcknowledgementForJustTheReturnTypesThatAreAccepted() throws NoSuchMethodException {
        InvocableHandlerMethod fiber = new InvocableHandlerMethod(new Safe(), "followed", String.class);
        InvocableHandlerMethod stage = new InvocableHandlerMethod(new StageKafka(), "on", String.class);

        assertThat(postponements(fiber)).containsOnly(true);
        assertThat(postponements(stage)).containsOnly(false);
    }

    private static List<Boolean> postponements(InvocableHandlerMethod method) {
        return List.of(
                new org.springframework.amqp.rabbit.listener.adapter.HandlerAdapter(method).isAsyncReplies(),
                new org.springframework.kafka.listener.adapter.HandlerAdapter(method).isAsyncReplies());
    }
}
