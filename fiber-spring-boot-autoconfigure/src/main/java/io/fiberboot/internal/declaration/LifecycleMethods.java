package io.fiberboot.internal.declaration;

import io.fiberboot.annotation.FiberAsync;
import java.lang.reflect.Method;
import java.util.List;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;

/** Refuses the annotation where Spring would call the method behind the proxy's back. */
public final class LifecycleMethods {
    private static final List<String> LIFECYCLE = List.of(
            "jakarta.annotation.PostConstruct",
            "jakarta.annotation.PreDestroy",
            "javax.annotation.PostConstruct",
            "javax.annotation.PreDestroy");

    private LifecycleMethods() {}

    public static void check(Declaration declaration) {
        MergedAnnotations annotations = MergedAnnotations.from(declaration.method(), SearchStrategy.TYPE_HIERARCHY);
        if (LIFECYCLE.stream().anyMatch(annotations::isPresent)
                || implementsCallback(declaration, InitializingBean.class, "afterPropertiesSet")
                || implementsCallback(declaration, DisposableBean.class, "destroy")) {
            refuseLifecycleMethod(declaration);
        }
    }

    /** Checks the methods that a definition names, as {@code @Bean(initMethod = ...)} does. */
    public static void check(BeanDefinition definition, Class<?> beanClass) {
        if (definition.getInitMethodName() == null && definition.getDestroyMethodName() == null) {
            return;
        }
        Declaration.methodsOf(ClassUtils.getUserClass(beanClass)).stream()
                .filter(method -> method.getParameterCount() == 0
                        && (method.getName().equals(definition.getInitMethodName())
                                || method.getName().equals(definition.getDestroyMethodName())))
                .flatMap(method -> Declaration.find(method, beanClass).stream())
                .forEach(LifecycleMethods::refuseLifecycleMethod);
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
}
