package io.fiberboot.annotation;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;

/**
 * Refuses the annotation where a container would call the method behind the proxy's back, or would take its early
 * return for the end of the work. The libraries are optional, and so are known by name.
 */
final class ContainerMethods {
    private static final List<String> LIFECYCLE = List.of(
            "jakarta.annotation.PostConstruct",
            "jakarta.annotation.PreDestroy",
            "javax.annotation.PostConstruct",
            "javax.annotation.PreDestroy");

    private static final String RABBIT_LISTENER = "org.springframework.amqp.rabbit.annotation.RabbitListener";
    private static final String KAFKA_ACKNOWLEDGMENT = "org.springframework.kafka.support.Acknowledgment";

    /** Their container waits for a {@code CompletableFuture}, and for no other future, and heeds its failure. */
    private static final List<String> LISTENERS_THAT_FOLLOW_A_FUTURE =
            List.of(RABBIT_LISTENER, "org.springframework.amqp.rabbit.annotation.RabbitHandler");

    /**
     * Kafka's container waits for a future too, but acknowledges one that has failed: that of any batch, and under
     * Spring Boot 3.5 that of a single record.
     */
    private static final List<String> OTHER_LISTENERS = List.of(
            "org.springframework.jms.annotation.JmsListener",
            "org.springframework.kafka.annotation.KafkaListener",
            "org.springframework.kafka.annotation.KafkaHandler");

    private static final Set<String> LISTENER_INTERFACES = Set.of(
            "jakarta.jms.MessageListener",
            "org.springframework.jms.listener.SessionAwareMessageListener",
            "org.springframework.amqp.core.MessageListener",
            "org.springframework.kafka.listener.GenericMessageListener");

    private static final String LOSES_MESSAGES = ", so its container would acknowledge a message whose handling fails";

    private ContainerMethods() {}

    static void check(Declaration declaration) {
        MergedAnnotations annotations = MergedAnnotations.from(declaration.method(), SearchStrategy.TYPE_HIERARCHY);
        if (LIFECYCLE.stream().anyMatch(annotations::isPresent)
                || implementsCallback(declaration, InitializingBean.class, "afterPropertiesSet")
                || implementsCallback(declaration, DisposableBean.class, "destroy")) {
            refuseLifecycleMethod(declaration);
        }
        if (!acknowledgesByItself(declaration, annotations)) {
            checkListener(declaration, annotations);
        }
    }

    /** Checks the methods that a definition names, as {@code @Bean(initMethod = ...)} does. */
    static void check(BeanDefinition definition, Class<?> beanClass) {
        if (definition.getInitMethodName() == null && definition.getDestroyMethodName() == null) {
            return;
        }
        Declaration.methodsOf(ClassUtils.getUserClass(beanClass)).stream()
                .filter(method -> method.getParameterCount() == 0
                        && (method.getName().equals(definition.getInitMethodName())
                                || method.getName().equals(definition.getDestroyMethodName())))
                .flatMap(method -> Declaration.find(method, beanClass).stream())
                .forEach(ContainerMethods::refuseLifecycleMethod);
    }

    private static boolean implementsCallback(Declaration declaration, Class<?> type, String name) {
        Method method = declaration.method();
        return type.isAssignableFrom(declaration.targetClass())
                && method.getName().equals(name)
                && method.getParameterCount() == 0;
    }

    /** An annotation on the type is not meant for its lifecycle methods. */
    private static void refuseLifecycleMethod(Declaration declaration) {
        if (MergedAnnotations.from(declaration.annotated()).isPresent(FiberAsync.class)) {
            throw declaration.mistake(
                    "is a lifecycle method, which Spring calls without the proxy",
                    "Remove @FiberAsync. To begin work at start-up, put it on an "
                            + "@EventListener(ApplicationReadyEvent.class) method.");
        }
    }

    private static boolean acknowledgesByItself(Declaration declaration, MergedAnnotations annotations) {
        MergedAnnotation<?> rabbit = annotations.get(RABBIT_LISTENER);
        if (!rabbit.isPresent()) {
            rabbit = MergedAnnotations.from(declaration.targetClass(), SearchStrategy.TYPE_HIERARCHY)
                    .get(RABBIT_LISTENER);
        }
        return (rabbit.isPresent() && rabbit.getString("ackMode").equalsIgnoreCase("MANUAL"))
                || (!returnsCompletableFuture(declaration)
                        && Arrays.stream(declaration.method().getParameterTypes())
                                .anyMatch(type -> type.getName().equals(KAFKA_ACKNOWLEDGMENT)));
    }

    private static void checkListener(Declaration declaration, MergedAnnotations annotations) {
        if (OTHER_LISTENERS.stream().anyMatch(annotations::isPresent) || implementsListener(declaration)) {
            throw declaration.mistake(
                    "is a message listener" + LOSES_MESSAGES,
                    "Move the work to a @FiberAsync method of another bean that returns a future, and have the "
                            + "listener join() that. The container's concurrency sets how many run at once.");
        }
        if (LISTENERS_THAT_FOLLOW_A_FUTURE.stream().anyMatch(annotations::isPresent)
                && !returnsCompletableFuture(declaration)) {
            throw declaration.mistake(
                    "is a message listener that returns "
                            + declaration.method().getReturnType().getSimpleName() + LOSES_MESSAGES,
                    "Return CompletableFuture<Void> or Fiber<Void>, for which the container waits. If the method "
                            + "acknowledges by itself, say so with ackMode = \"MANUAL\" on @RabbitListener.");
        }
    }

    private static boolean returnsCompletableFuture(Declaration declaration) {
        return CompletableFuture.class.isAssignableFrom(declaration.method().getReturnType());
    }

    private static boolean implementsListener(Declaration declaration) {
        String name = declaration.method().getName();
        return (name.equals("onMessage") || name.equals("onMessageBatch"))
                && interfacesOf(declaration.targetClass()).map(Class::getName).anyMatch(LISTENER_INTERFACES::contains);
    }

    private static Stream<Class<?>> interfacesOf(Class<?> type) {
        return Stream.concat(Stream.<Class<?>>ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
                .flatMap(parent -> Stream.concat(Stream.of(parent), interfacesOf(parent)))
                .filter(Class::isInterface);
    }
}
