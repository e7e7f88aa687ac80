package io.fiberboot.listeners;

import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.fiberboot.annotation.FiberAsync;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Messages;
import org.apache.pulsar.client.api.PulsarClientException;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.pulsar.annotation.EnablePulsar;
import org.springframework.pulsar.annotation.PulsarListener;
import org.springframework.pulsar.config.ConcurrentPulsarListenerContainerFactory;
import org.springframework.pulsar.core.PulsarConsumerFactory;
import org.springframework.pulsar.listener.AckMode;
import org.springframework.pulsar.listener.PulsarContainerProperties;

/** Spring's container for Pulsar, over a mock of the client's consumer. */
class PulsarTest extends ListenerContract {
    private final BlockingQueue<Message<String>> ready = new LinkedBlockingQueue<>();
    private final AtomicLong unacknowledged = new AtomicLong();

    @EnablePulsar
    static class Pulsar {}

    static class Waited extends Jobs.Listener {
        @PulsarListener(topics = "jobs", ackMode = AckMode.RECORD)
        @FiberAsync(group = "narrow")
        public void on(String job) throws InterruptedException {
            jobs.run(job);
        }
    }

    static class WaitedFuture extends Jobs.Listener {
        @PulsarListener(topics = "jobs", ackMode = AckMode.RECORD)
        @FiberAsync(group = "narrow")
        public CompletableFuture<Void> on(String job) throws InterruptedException {
            return jobs.run(job);
        }
    }

    @Override
    List<Class<?>> listeners() {
        return List.of(Waited.class, WaitedFuture.class);
    }

    @Override
    ApplicationContextRunner application() throws PulsarClientException {
        ready.clear();
        unacknowledged.set(0);
        Consumer<String> consumer = mock();
        when(consumer.batchReceive()).thenAnswer(_ -> receive());
        doAnswer(_ -> unacknowledged.decrementAndGet()).when(consumer).acknowledge(any(MessageId.class));
        doAnswer(call -> ready.add(call.getArgument(0))).when(consumer).negativeAcknowledge(anyMessage());
        PulsarConsumerFactory<String> consumers = mock();
        when(consumers.createConsumer(any(), any(), any(), any(), any())).thenReturn(consumer);
        return Jobs.application()
                .withUserConfiguration(Pulsar.class)
                .withBean(
                        "pulsarListenerContainerFactory",
                        ConcurrentPulsarListenerContainerFactory.class,
                        () -> new ConcurrentPulsarListenerContainerFactory<>(
                                consumers, new PulsarContainerProperties()));
    }

    private static Message<String> anyMessage() {
        return any();
    }

    private Messages<String> receive() throws InterruptedException {
        List<Message<String>> received =
                Stream.ofNullable(ready.poll(20, TimeUnit.MILLISECONDS)).toList();
        return new Messages<>() {
            @Override
            public int size() {
                return received.size();
            }

            @Override
            public Iterator<Message<String>> iterator() {
                return received.iterator();
            }
        };
    }

    @Override
    void send(String job) {
        Message<String> message = mock();
        when(message.getValue()).thenReturn(job);
        when(message.getMessageId()).thenReturn(MessageId.earliest);
        unacknowledged.incrementAndGet();
        ready.add(message);
    }

    @Override
    long unacknowledged() {
        return unacknowledged.get();
    }
}
