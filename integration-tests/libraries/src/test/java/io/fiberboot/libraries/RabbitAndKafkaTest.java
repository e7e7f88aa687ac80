package io.fiberboot.libraries;

import static io.fiberboot.libraries.Fixtures.fibers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.support.FiberSetupException;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.amqp.rabbit.annotation.RabbitHandler;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.listener.adapter.HandlerAdapter;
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

    static class StageRabbit {
        @FiberAsync
        @RabbitListener(queues = "orders")
        public CompletionStage<Void> on(String order) {
            return Fiber.completed(null);
        }
    }

    static class FutureKafka {
        @FiberAsync
        @KafkaListener(topics = "orders")
        public Fiber<Void> on(String order, Acknowledgment acknowledgment) {
            return Fiber.completed(null);
        }
    }

    static class KafkaInterface implements MessageListener<String, String> {
        @Override
        @FiberAsync
        public void onMessage(ConsumerRecord<String, String> order) {}
    }

    private static void assertRefused(Class<?> listener, String cure) {
        fibers().withBean(listener)
                .run(context -> assertThat(context)
                        .getFailure()
                        .isInstanceOf(FiberSetupException.class)
                        .hasMessageContainingAll(listener.getSimpleName() + ".on", "would acknowledge", cure));
    }

    @Test
    void rabbitListenerIsToldWhichFutureToReturn() {
        assertRefused(StageRabbit.class, "Return CompletableFuture");
    }

    @Test
    void kafkaListenerIsToldToReturnNoFuture() {
        assertRefused(FutureKafka.class, "Return void");
    }

    static class AfterCommit {
        @FiberAsync(afterCommit = true)
        @KafkaListener(topics = "orders")
        public void on(String order) {}
    }

    @Test
    void listenerCannotWaitForItsContainersCommit() {
        fibers().withBean(AfterCommit.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .isInstanceOf(FiberSetupException.class)
                        .hasMessageContainingAll("AfterCommit.on", "Remove afterCommit"));
    }

    static class CalledDirectly {
        @FiberAsync
        @RabbitListener(queues = "orders")
        public void on(String order) {
            throw new IllegalStateException("on a fiber: " + ThisFiber.current().isPresent());
        }
    }

    @Test
    @Timeout(30)
    void applicationThatCallsAListenerLearnsTheOutcomeToo() {
        fibers().withBean(CalledDirectly.class)
                .run(context -> assertThatThrownBy(
                                () -> context.getBean(CalledDirectly.class).on("order"))
                        .hasMessage("on a fiber: true"));
    }

    static class Safe {
        @FiberAsync
        @RabbitListener(queues = "orders")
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

    @ParameterizedTest
    @ValueSource(
            classes = {
                Safe.class,
                KafkaInterface.class,
                ManualKafkaInterface.class,
                VoidRabbit.class,
                VoidRabbitHandler.class,
                VoidKafka.class,
                VoidKafkaHandler.class
            })
    void listenerWhoseContainerLearnsTheOutcomeIsAccepted(Class<?> listener) {
        fibers().withBean(listener).run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    @SuppressWarnings("removal") // Spring Boot 3.5 has no other.
    void rabbitPostponesTheAcknowledgementForAFiberButNotForAStage() throws NoSuchMethodException {
        InvocableHandlerMethod fiber = new InvocableHandlerMethod(new Safe(), "followed", String.class);
        InvocableHandlerMethod stage = new InvocableHandlerMethod(new StageRabbit(), "on", String.class);

        assertThat(new HandlerAdapter(fiber).isAsyncReplies()).isTrue();
        assertThat(new HandlerAdapter(stage).isAsyncReplies()).isFalse();
    }
}
