package io.fiberboot.internal.declaration;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.Aware;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ClassUtils;

/** Knows what a proxy that extends a bean's class cannot do, and whether one of the bean's interfaces can. */
public final class Subclassing {
    private static final ClassValue<Boolean> NEEDS_INTERFACE_PROXY = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            if (type.isInterface() || isGenerated(type)) {
                return false;
            }
            boolean closed = obstacle(type).isPresent();
            if (!closed && !hasFinalInterfaceMethod(type)) {
                return false;
            }
            List<Declaration> declarations = Declaration.allOf(type);
            return !declarations.isEmpty() && (closed || declarations.stream().allMatch(Subclassing::isInInterface));
        }
    };

    private Subclassing() {}

    /** Tells whether the class has annotated methods, and no subclass could stand in for it. */
    public static boolean needsInterfaceProxy(Class<?> beanClass) {
        return NEEDS_INTERFACE_PROXY.get(ClassUtils.getUserClass(beanClass));
    }

    /** Throws unless a subclass can override the method, or an interface proxy will intercept it. */
    static void checkReachable(Declaration declaration) {
        Class<?> type = declaration.targetClass();
        if (!type.isInterface() && !isGenerated(type) && !(needsInterfaceProxy(type) && isInInterface(declaration))) {
            checkOverridable(declaration);
        }
    }

    /** Throws unless a subclass can override the method. */
    public static void checkOverridable(Declaration declaration) {
        Class<?> type = declaration.targetClass();
        boolean kotlin = KotlinDetector.isKotlinType(type);
        Optional<String> obstacle = obstacle(type);
        if (obstacle.isPresent()) {
            String cure = kotlin && Modifier.isFinal(type.getModifiers())
                    ? "Mark the class and the function open, as the kotlin-spring plugin does for a @Component"
                    : "Make it a class that can be extended";
            throw declaration.mistake(
                    "its class " + obstacle.get() + ", so no proxy can extend it",
                    cure
                            + (declaration.isAsync()
                                    ? ", or declare the method in an interface and inject the bean by that."
                                    : "."));
        }
        if (Modifier.isFinal(declaration.method().getModifiers())) {
            throw declaration.mistake(
                    "is final, so no proxy can intercept it",
                    kotlin ? "Mark the function open." : "Remove the modifier final.");
        }
    }

    /** Spring proxies these by their interfaces anyway. */
    private static boolean isGenerated(Class<?> type) {
        return Proxy.isProxyClass(type) || ClassUtils.isLambdaClass(type);
    }

    private static Optional<String> obstacle(Class<?> type) {
        if (type.isRecord()) {
            return Optional.of("is a record");
        }
        if (Modifier.isFinal(type.getModifiers())) {
            return Optional.of("is final");
        }
        if (type.isSealed()) {
            return Optional.of("is sealed");
        }
        return hasOnlyPrivateConstructors(type) ? Optional.of("has only private constructors") : Optional.empty();
    }

    private static boolean hasOnlyPrivateConstructors(Class<?> type) {
        try {
            return Arrays.stream(type.getDeclaredConstructors())
                    .allMatch(constructor -> Modifier.isPrivate(constructor.getModifiers()));
        } catch (NoClassDefFoundError _) {
            // A library's bean may name an absent class. It could not be proxied either way.
            return false;
        }
    }

    /** Called on a subclass proxy, such a method would run on the proxy itself, whose fields are null. */
    private static boolean hasFinalInterfaceMethod(Class<?> type) {
        return Declaration.methodsOf(type).stream()
                .anyMatch(method -> Modifier.isFinal(method.getModifiers())
                        && method.getDeclaringClass() != Object.class
                        && isInInterface(method, type));
    }

    private static boolean isInInterface(Declaration declaration) {
        return isInInterface(declaration.method(), declaration.targetClass());
    }

    /** No proxy may implement a sealed interface, and none is called through the container's own. */
    private static boolean isInInterface(Method method, Class<?> type) {
        return ClassUtils.getAllInterfacesForClassAsSet(type).stream()
                .filter(candidate -> !candidate.isSealed()
                        && !Aware.class.isAssignableFrom(candidate)
                        && candidate != InitializingBean.class
                        && candidate != DisposableBean.class)
                .flatMap(candidate -> Arrays.stream(candidate.getMethods()))
                .anyMatch(declared -> declared.getName().equals(method.getName())
                        && AopUtils.getMostSpecificMethod(declared, type).equals(method));
    }
}
