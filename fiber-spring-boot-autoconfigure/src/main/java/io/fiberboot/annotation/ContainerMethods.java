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

    private static final String JMS_LISTENER = "org.springframework.jms.annotation.JmsListener";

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
        Broker broker = Broker.of(declaration.method());
        if (broker != null) {
            checkListener(declaration, broker);
        } else if (annotations.isPresent(JMS_LISTENER) || implementsListener(declaration)) {
            throw declaration.mistake(
                    "is a message listener" + LOSES_MESSAGES,
                    "Move the work to a @FiberAsync method of another bean that returns a future, and have the "
                            + "listener join() that. The container's concurrency sets how many run at once.");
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

    /**
     * RabbitMQ's container waits for a {@code CompletableFuture}, and for no other future. Kafka's waits for one too,
     * but acknowledges it before it deals with a failure, and then no longer keeps a partition in order.
     */
    private static void checkListener(Declaration declaration, Broker broker) {
        if (!Declaration.isVoid(declaration.method())
                && !(broker == Broker.RABBIT && returnsCompletableFuture(declaration))) {
            throw declaration.mistake(
                    "is a message listener that returns "
                            + declaration.method().getReturnType().getSimpleName() + LOSES_MESSAGES,
                    broker == Broker.RABBIT
                            ? "Return CompletableFuture, Fiber or void."
                            : "Return void: the consumer then waits for the fiber. To send a reply, use @FiberPriority.");
        }
        if (declaration.annotation().getBoolean("afterCommit")) {
            throw declaration.mistake(
                    "is a message listener with afterCommit, whose container commits only after the method has ended",
                    "Remove afterCommit.");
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
