package io.fiberboot.internal.messaging;

import static java.util.stream.Collectors.toUnmodifiableSet;

import io.fiberboot.internal.declaration.Declaration;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.context.event.EventListener;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;

/** Where a listener's messages come from. The libraries are optional, and so are known by the names of their types. */
public enum Broker {
    RABBIT("org.springframework.amqp.rabbit."),
    AMQP("org.springframework.amqp."),
    SQS("io.awspring.cloud.sqs."),
    KAFKA("org.springframework.kafka."),
    JMS("org.springframework.jms."),
    /** A Spring Integration endpoint whose sender has chosen not to wait. */
    ASYNC_ENDPOINT("org.springframework.integration."),
    OTHER("");

    private static final String MESSAGE_MAPPING = "org.springframework.messaging.handler.annotation.MessageMapping";

    private static final Pattern ANNOTATION = Pattern.compile(".*(Listener|\\.DltHandler|\\.SqsHandler)");

    /** An interface of the application's own is called by the application, which knows that the call is asynchronous. */
    private static final Pattern INTERFACE = Pattern.compile(
            "(jakarta|org\\.springframework|org\\.apache|io\\.awspring)\\..*(MessageListener|StreamListener|MessageHandler)");

    private final String prefix;

    Broker(String prefix) {
        this.prefix = prefix;
    }

    /** Returns the brokers that a method listens to: none if it is no message listener. */
    public static Set<Broker> of(Declaration declaration) {
        Method method = declaration.method();
        Stream<Broker> annotated = MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY).stream()
                .filter(found -> marksListener(found) && !isComposed(found.getType()))
                .map(Broker::owning);
        Stream<Broker> implemented = interfacesOf(declaration.targetClass())
                .filter(type -> INTERFACE.matcher(type.getName()).matches()
                        && ClassUtils.hasAtLeastOneMethodWithName(type, method.getName()))
                .map(_ -> OTHER);
        return Stream.concat(annotated, implemented).collect(toUnmodifiableSet());
    }

    /** A bare {@code @MessageMapping} handles a request, as a controller does, and nothing is acknowledged. */
    private static boolean marksListener(MergedAnnotation<?> found) {
        Class<?> type = found.getType();
        return type != EventListener.class
                && (ANNOTATION.matcher(type.getName()).matches()
                        || MergedAnnotations.from(type).isDirectlyPresent(MESSAGE_MAPPING)
                        || found.getValue("inputChannel").isPresent());
    }

    /** What such an annotation is made of decides, not its own name. */
    private static boolean isComposed(Class<?> annotation) {
        return MergedAnnotations.from(annotation).stream()
                .anyMatch(part -> part.getType().equals(EventListener.class) || marksListener(part));
    }

    private static Broker owning(MergedAnnotation<?> annotation) {
        boolean async = annotation.getValue("async").filter("true"::equals).isPresent();
        return Stream.of(values())
                .filter(broker -> async || broker != ASYNC_ENDPOINT)
                .filter(broker -> annotation.getType().getName().startsWith(broker.prefix))
                .findFirst()
                .orElseThrow();
    }

    private static Stream<Class<?>> interfacesOf(Class<?> type) {
        return Stream.concat(Stream.<Class<?>>ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
                .flatMap(parent -> Stream.concat(Stream.of(parent), interfacesOf(parent)));
    }

    boolean isAmqp() {
        return this == RABBIT || this == AMQP;
    }

    /** Tells whether the container is known to settle a message by the {@code CompletableFuture} that it is given. */
    boolean followsFuture() {
        return isAmqp() || this == SQS || this == ASYNC_ENDPOINT;
    }

    /** Kafka's container acknowledges a future before it deals with its failure. The others take it for a reply. */
    boolean actsOnResult() {
        return isAmqp() || this == KAFKA || this == JMS;
    }
}
