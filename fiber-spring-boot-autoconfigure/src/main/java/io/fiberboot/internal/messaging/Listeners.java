package io.fiberboot.internal.messaging;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;

/** Knows message listeners, and refuses those whose container would take an early return for the end of the work. */
public final class Listeners {
    private static final String JMS_LISTENER = "org.springframework.jms.annotation.JmsListener";

    private static final Set<String> LISTENER_INTERFACES = Set.of(
            "jakarta.jms.MessageListener",
            "org.springframework.jms.listener.SessionAwareMessageListener",
            "org.springframework.amqp.core.MessageListener",
            "org.springframework.kafka.listener.GenericMessageListener");

    private static final String LOSES_MESSAGES = ", so its container would acknowledge a message whose handling fails";

    private Listeners() {}

    /** Tells whether the method listens to a broker. */
    public static boolean isListener(Method method) {
        return Broker.of(method) != null;
    }

    /** Throws what {@code mistake} makes of a problem and its cure, unless the method can run on a fiber. */
    public static void check(Method method, Class<?> targetClass, boolean isVoid, boolean afterCommit, BiFunction<String, String, RuntimeException> mistake) {
        MergedAnnotations annotations = MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY);
        Broker broker = Broker.of(method);
        if (broker != null) {
            checkListener(method, broker, isVoid, afterCommit, mistake);
        } else if (annotations.isPresent(JMS_LISTENER) || implementsListener(method, targetClass)) {
            throw mistake.apply(
                    "is a message listener" + LOSES_MESSAGES,
                    "Move the work to a @FiberAsync method of another bean that returns a future, and have the "
                            + "listener join() that. The container's concurrency sets how many run at once.");
        }
    }

    /**
     * RabbitMQ's container waits for a {@code CompletableFuture}, and for no other future. Kafka's waits for one too,
     * but acknowledges it before it deals with a failure, and then no longer keeps a partition in order.
     */
    private static void checkListener(Method method, Broker broker, boolean isVoid, boolean afterCommit, BiFunction<String, String, RuntimeException> mistake) {
        if (!isVoid
                && !(broker == Broker.RABBIT && returnsFuture(method))) {
            throw mistake.apply(
                    "is a message listener that returns "
                            + method.getReturnType().getSimpleName() + LOSES_MESSAGES,
                    broker == Broker.RABBIT
                            ? "Return CompletableFuture, Fiber or void."
                            : "Return void: the consumer then waits for the fiber. To send a reply, use @FiberPriority.");
        }
        if (afterCommit) {
            throw mistake.apply(
                    "is a message listener with afterCommit, whose container commits only after the method has ended",
                    "Remove afterCommit.");
        }
    }

    static boolean returnsFuture(Method method) {
        return CompletableFuture.class.isAssignableFrom(method.getReturnType());
    }

    private static boolean implementsListener(Method method, Class<?> targetClass) {
        String name = method.getName();
        return (name.equals("onMessage") || name.equals("onMessageBatch"))
                && interfacesOf(targetClass).map(Class::getName).anyMatch(LISTENER_INTERFACES::contains);
    }

    private static Stream<Class<?>> interfacesOf(Class<?> type) {
        return Stream.concat(Stream.<Class<?>>ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
                .flatMap(parent -> Stream.concat(Stream.of(parent), interfacesOf(parent)))
                .filter(Class::isInterface);
    }
}
