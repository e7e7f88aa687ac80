package io.fiberboot.internal.messaging;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;

/** A broker whose listener methods may be annotated. The libraries are optional, and so are known by name. */
enum Broker {
    RABBIT(
            "org.springframework.amqp.rabbit.listener.",
            "org.springframework.amqp.rabbit.annotation.RabbitListener",
            "org.springframework.amqp.rabbit.annotation.RabbitHandler"),
    KAFKA(
            "org.springframework.kafka.listener.",
            "org.springframework.kafka.annotation.KafkaListener",
            "org.springframework.kafka.annotation.KafkaHandler");

    private static final String KAFKA_ACKNOWLEDGMENT = "org.springframework.kafka.support.Acknowledgment";

    private final String containerPackage;

    @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
    private final List<String> annotations;

    Broker(String containerPackage, String... annotations) {
        this.containerPackage = containerPackage;
        this.annotations = List.of(annotations);
    }

    /** Returns the broker that the method listens to, if any. */
    static @Nullable Broker of(Method method) {
        MergedAnnotations found = MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY);
        for (Broker broker : values()) {
            if (broker.annotations.stream().anyMatch(found::isPresent)) {
                return broker;
            }
        }
        boolean acknowledging = method.getName().equals("onMessage")
                && Arrays.stream(method.getParameterTypes())
                        .anyMatch(type -> type.getName().equals(KAFKA_ACKNOWLEDGMENT));
        return acknowledging ? KAFKA : null;
    }

    /** Tells whether the calling thread is one of this broker's consumers. */
    boolean isCalling() {
        return StackWalker.getInstance(StackWalker.Option.DROP_METHOD_INFO)
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().startsWith(containerPackage)));
    }
}
