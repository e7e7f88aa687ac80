package io.fiberboot.libraries;

import static io.fiberboot.libraries.Fixtures.PATIENCE;
import static io.fiberboot.libraries.Fixtures.fibers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.ThisFiber;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.modulith.events.ApplicationModuleListener;
import org.springframework.modulith.events.config.EventPublicationAutoConfiguration;
import org.springframework.modulith.events.core.EventSerializer;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class ModulithTest {
    private final BlockingQueue<String> handled = new LinkedBlockingQueue<>();

    record Placed(String order) {}

    static class Inventory {
        private final BlockingQueue<String> handled;

        Inventory(BlockingQueue<String> handled) {
            this.handled = handled;
        }

        @FiberAsync
        @ApplicationModuleListener
        public void on(Placed event) {
            boolean transaction = TransactionSynchronizationManager.isActualTransactionActive();
            handled.add(Thread.currentThread().getName() + " in a transaction: " + transaction);
            if (event.order().equals("bad")) {
                throw new IllegalStateException("out of stock");
            }
        }

        @ApplicationModuleListener
        public void on(Audited event) {
            boolean elsewhere =
                    ThisFiber.current().isEmpty() && Thread.currentThread().threadId() != event.publisher();
            handled.add("on a thread of @Async: " + elsewhere);
        }
    }

    record Audited(long publisher) {}

    static class Serializer implements EventSerializer {
        @Override
        public Object serialize(Object event) {
            return event.toString();
        }

        @Override
        public <T> T deserialize(Object serialized, Class<T> type) {
            return type.cast(new Placed(serialized.toString()));
        }
    }

    private ApplicationContextRunner runner() throws ClassNotFoundException {
        Class<?> jdbc = Class.forName("org.springframework.modulith.events.jdbc.JdbcEventPublicationAutoConfiguration");
        return fibers().withConfiguration(AutoConfigurations.of(EventPublicationAutoConfiguration.class, jdbc))
                .withPropertyValues("spring.modulith.events.jdbc.schema-initialization.enabled=true")
                .withUserConfiguration(Fixtures.Transactions.class)
                .withBean(Serializer.class)
                .withBean(
                        AsyncUncaughtExceptionHandler.class, () -> (failure, _, _) -> handled.add(failure.getMessage()))
                .withBean(Inventory.class, handled);
    }

    private static void publish(ApplicationContext context, Object event) {
        new TransactionTemplate(context.getBean(PlatformTransactionManager.class))
                .executeWithoutResult(_ -> context.publishEvent(event));
    }

    private static List<String> incomplete(ApplicationContext context) {
        return context.getBean(JdbcTemplate.class)
                .queryForList(
                        "select serialized_event from event_publication where completion_date is null", String.class);
    }

    @Test
    void listenerRunsOnAFiberAndOnlyASuccessCompletesItsPublication() throws ClassNotFoundException {
        runner().run(context -> {
            publish(context, new Placed("bad"));
            assertThat(List.of(handled.take(), handled.take()))
                    .containsExactly("Inventory.on in a transaction: true", "out of stock");
            publish(context, new Placed("good"));

            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(incomplete(context)).containsExactly("Placed[order=bad]"));
        });
    }

    @Test
    void otherListenerOfTheBeanStaysAsync() throws ClassNotFoundException {
        runner().run(context -> {
            publish(context, new Audited(Thread.currentThread().threadId()));
            assertThat(handled.take()).isEqualTo("on a thread of @Async: true");
            await().atMost(PATIENCE).until(() -> incomplete(context).isEmpty());
        });
    }
}
