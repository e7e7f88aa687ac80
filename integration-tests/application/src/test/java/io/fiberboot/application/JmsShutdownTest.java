package io.fiberboot.application;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fiberboot.autoconfigure.FiberAutoConfiguration;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThisFiber;
import jakarta.jms.ConnectionFactory;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.broker.BrokerService;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jms.annotation.EnableJms;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.core.JmsTemplate;

/** The timeout of the drain is beyond that of the tests, so a drain that waited for a consumer would fail them. */
@ExtendWith(OutputCaptureExtension.class)
class JmsShutdownTest {
    private static final BrokerService BROKER = new BrokerService();
    private static final ConnectionFactory CONNECTIONS = new ActiveMQConnectionFactory("vm://orders?create=false");

    @BeforeAll
    static void startBroker() throws Exception {
        BROKER.setBrokerName("orders");
        BROKER.setPersistent(false);
        BROKER.setUseJmx(false);
        BROKER.setUseShutdownHook(false);
        BROKER.start();
    }

    @AfterAll
    static void stopBroker() throws Exception {
        BROKER.stop();
    }

    @Configuration(proxyBeanMethods = false)
    @EnableJms
    static class Listening {
        final BlockingQueue<String> received = new LinkedBlockingQueue<>();

        @Bean
        static DefaultJmsListenerContainerFactory jmsListenerContainerFactory(
                @Qualifier("defaultFiberExecutor") Executor executor,
                @Value("${messages-per-task}") int messagesPerTask) {
            DefaultJmsListenerContainerFactory factory = new DefaultJmsListenerContainerFactory();
            factory.setConnectionFactory(CONNECTIONS);
            factory.setTaskExecutor(executor);
            factory.setConcurrency("2-2");
            factory.setReceiveTimeout(100L);
            factory.setMaxMessagesPerTask(messagesPerTask);
            return factory;
        }

        @JmsListener(destination = "orders")
        void receive(String order) {
            received.add(order + " on " + ThisFiber.manager().orElseThrow().name());
        }
    }

    private static ApplicationContextRunner application(int messagesPerTask) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(FiberAutoConfiguration.class))
                .withUserConfiguration(Listening.class)
                .withPropertyValues("fiber.shutdown-timeout=1h", "messages-per-task=" + messagesPerTask);
    }

    private static void assertDelivers(ApplicationContext context, String order) throws InterruptedException {
        new JmsTemplate(CONNECTIONS).convertAndSend("orders", order);
        assertThat(context.getBean(Listening.class).received.take()).isEqualTo(order + " on default");
    }

    @ParameterizedTest
    @ValueSource(ints = {Integer.MIN_VALUE, -1, 10})
    void consumersDoNotHoldUpTheCloseAndEndUncancelled(int messagesPerTask, CapturedOutput output) {
        application(messagesPerTask).run(context -> {
            assertDelivers(context, "first");
            FiberManager manager = context.getBean(FiberManager.class);
            List<Fiber<?>> consumers = await().until(manager::fibers, fibers -> fibers.size() >= 2);
            context.close();
            assertThat(consumers).allMatch(fiber -> fiber.isDone() && !fiber.isCompletedExceptionally());
        });
        assertThat(output).doesNotContain("shutdown-timeout", "ERROR");
    }

    @ParameterizedTest
    @ValueSource(ints = {Integer.MIN_VALUE, 10})
    void consumersGoOnAfterStopAndStart(int messagesPerTask) {
        application(messagesPerTask).run(context -> {
            assertDelivers(context, "before");
            context.getSourceApplicationContext().stop();
            context.getSourceApplicationContext().start();
            assertDelivers(context, "after");
        });
    }
}
