package io.fiberboot.listeners;

import static io.fiberboot.listeners.Jobs.FLAKY;
import static io.fiberboot.listeners.Jobs.SLOW;
import static io.fiberboot.listeners.Jobs.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberRejectedException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.integration.annotation.ServiceActivator;
import org.springframework.integration.annotation.Splitter;
import org.springframework.integration.annotation.Transformer;
import org.springframework.integration.channel.DirectChannel;
import org.springframework.integration.channel.QueueChannel;
import org.springframework.integration.config.EnableIntegration;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageChannel;
import org.springframework.messaging.MessageHandler;
import org.springframework.messaging.support.GenericMessage;

/** Spring Integration's endpoints, whose sender is told the outcome. */
@Timeout(60)
class IntegrationTest {
    private final QueueChannel replies = new QueueChannel();
    private final ApplicationContextRunner application = Jobs.application()
            .withUserConfiguration(Integration.class)
            .withBean("replies", QueueChannel.class, () -> replies);

    @EnableIntegration
    static class Integration {}

    private static void send(ApplicationContext context, String channel, String job) {
        context.getBean(channel, MessageChannel.class).send(new GenericMessage<>(job));
    }

    static class Activator extends Jobs.Listener {
        @FiberAsync
        @ServiceActivator(inputChannel = "in")
        public void on(String job) throws InterruptedException {
            jobs.run(job);
        }
    }

    static class FutureActivator extends Jobs.Listener {
        @FiberAsync
        @ServiceActivator(inputChannel = "in", outputChannel = "replies")
        public CompletableFuture<String> on(String job) throws InterruptedException {
            return jobs.run(job).thenApply(_ -> job + " done");
        }
    }

    static class Transforming extends Jobs.Listener {
        @FiberAsync
        @Transformer(inputChannel = "in", outputChannel = "replies")
        public CompletableFuture<String> on(String job) throws InterruptedException {
            return jobs.run(job).thenApply(_ -> job);
        }
    }

    static class Splitting extends Jobs.Listener {
        @FiberAsync
        @Splitter(inputChannel = "in", outputChannel = "replies")
        public CompletableFuture<String> on(String job) throws InterruptedException {
            return jobs.run(job).thenApply(_ -> job);
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {Activator.class, FutureActivator.class, Transforming.class, Splitting.class})
    void senderIsToldOfAFailure(Class<?> endpoint) {
        application.withBean(endpoint).run(context -> {
            assertThatThrownBy(() -> send(context, "in", FLAKY)).hasRootCauseMessage("first try");

            send(context, "in", FLAKY);

            assertThat(context.getBean(Jobs.class).begun).containsExactly(FLAKY, FLAKY);
        });
    }

    static class Handler extends Jobs.Listener implements MessageHandler {
        @Override
        @FiberAsync
        public void handleMessage(Message<?> message) {
            throw new IllegalStateException("no van");
        }
    }

    @Test
    void senderIsToldOfAHandlersFailure() {
        application.withBean(Handler.class).run(context -> {
            DirectChannel channel = new DirectChannel();
            channel.subscribe(context.getBean(Handler.class));

            assertThatThrownBy(() -> channel.send(new GenericMessage<>("job"))).hasRootCauseMessage("no van");
        });
    }

    @Test
    void replyIsTheCompletedFuture() {
        application.withBean(FutureActivator.class).run(context -> {
            send(context, "in", "job");

            assertThat(((CompletableFuture<?>) replies.receive().getPayload()).resultNow())
                    .isEqualTo("job done");
        });
    }

    static class AsyncActivator extends Jobs.Listener {
        @FiberAsync
        @ServiceActivator(inputChannel = "in", outputChannel = "replies", async = "true")
        public Fiber<String> on(String job) throws InterruptedException {
            jobs.run(job);
            return Fiber.completed(job + " done");
        }
    }

    @Test
    void senderThatHasChosenNotToWaitGoesOn() {
        application.withBean(AsyncActivator.class).run(context -> {
            Jobs jobs = context.getBean(Jobs.class);

            send(context, "in", SLOW);

            patiently().until(() -> jobs.begun.contains(SLOW));
            jobs.gate.countDown();
            assertThat(replies.receive().getPayload()).isEqualTo("slow done");
        });
    }

    static class Chain {
        @Autowired
        ApplicationContext context;

        @FiberAsync(group = "one")
        @ServiceActivator(inputChannel = "in")
        public void first(String job) {
            send(context, "next", job);
        }

        @FiberAsync(group = "one")
        @ServiceActivator(inputChannel = "next")
        public void second(String job) {}
    }

    @Test
    void endpointThatWaitsForItsOwnPermitFailsAsADeadlock() {
        application
                .withPropertyValues("fiber.schedulers.default.groups.one.max-concurrency=1")
                .withBean(Chain.class)
                .run(context -> assertThatThrownBy(() -> send(context, "in", "job"))
                        .rootCause()
                        .isInstanceOfSatisfying(
                                FiberRejectedException.class,
                                refusal -> assertThat(refusal.reason())
                                        .isEqualTo(FiberRejectedException.Reason.DEADLOCK)));
    }
}
