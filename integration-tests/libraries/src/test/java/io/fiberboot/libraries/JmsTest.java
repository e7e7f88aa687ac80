package io.fiberboot.libraries;

import static io.fiberboot.libraries.Fixtures.fibers;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.internal.support.FiberSetupException;
import jakarta.jms.ConnectionFactory;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jms.annotation.EnableJms;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.core.JmsTemplate;

class JmsTest {
    private final ApplicationContextRunner runner = fibers().withUserConfiguration(Broker.class);

    /** The broker lives in this JVM, opens no port, and stops with its last connection. */
    @Configuration(proxyBeanMethods = false)
    @EnableJms
    static class Broker {
        @Bean
        ActiveMQConnectionFactory connections() {
            ActiveMQConnectionFactory connections = new ActiveMQConnectionFactory(
                    "vm://orders?broker.persistent=false&broker.useJmx=false&broker.useShutdownHook=false");
            connections.getRedeliveryPolicy().setInitialRedeliveryDelay(1);
            return connections;
        }

        @Bean
        DefaultJmsListenerContainerFactory jmsListenerContainerFactory(ConnectionFactory connections) {
            DefaultJmsListenerContainerFactory factory = new DefaultJmsListenerContainerFactory();
            factory.setConnectionFactory(connections);
            factory.setSessionTransacted(true);
            factory.setReceiveTimeout(50L);
            factory.setErrorHandler(_ -> {});
            return factory;
        }
    }

    static class FutureListener {
        @FiberAsync
        @JmsListener(destination = "orders")
        @JmsListener(destination = "returns")
        public CompletableFuture<Void> on(String order) {
            return CompletableFuture.completedFuture(null);
        }
    }

    @Test
    void listenerWhoseFutureWouldBeTakenForAReplyStopsStartUp() {
        runner.withBean(FutureListener.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .isInstanceOf(FiberSetupException.class)
                        .hasMessageContainingAll("FutureListener.on", "acknowledge", "Return void"));
    }

    static class Shipping {
        private final BlockingQueue<String> attempts;
        private boolean failedOnce;

        Shipping(BlockingQueue<String> attempts) {
            this.attempts = attempts;
        }

        @FiberAsync
        @JmsListener(destination = "orders")
        public void ship(String order) {
            attempts.add(order + " on " + Thread.currentThread().getName());
            if (!failedOnce) {
                failedOnce = true;
                throw new IllegalStateException("no van");
            }
        }
    }

    @Test
    void failedMessageComesAgain() {
        BlockingQueue<String> attempts = new LinkedBlockingQueue<>();
        runner.withBean(Shipping.class, attempts).run(context -> {
            ConnectionFactory connections = context.getBean(ConnectionFactory.class);
            try (var _ = connections.createConnection()) {
                new JmsTemplate(connections).convertAndSend("orders", "o1");

                assertThat(List.of(attempts.take(), attempts.take())).containsOnly("o1 on Shipping.ship");
            }
        });
    }
}
