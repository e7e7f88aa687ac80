package io.fiberboot.annotation;

import static java.util.stream.Collectors.joining;

import io.fiberboot.fiber.Fiber;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * A method of a bean's class, and the annotation that covers it.
 *
 * @param method the implementation that runs
 * @param annotated the method whose parameter names the annotation's author saw; it may be an interface's
 */
record Declaration(Method method, Class<?> targetClass, FiberAsync annotation, Method annotated) {
    private static final Set<Class<?>> FUTURE_TYPES =
            Set.of(Future.class, CompletionStage.class, CompletableFuture.class, Fiber.class);

    /** Finds the annotation on the method or one that it overrides, and failing that on a type. */
    static Optional<Declaration> find(Method called, Class<?> beanClass) {
        Class<?> targetClass = ClassUtils.getUserClass(beanClass);
        Method method = AopUtils.getMostSpecificMethod(called, targetClass);
        return MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY).stream(FiberAsync.class)
                .findFirst()
                .or(() -> onType(method, targetClass))
                .map(found -> new Declaration(
                        method,
                        targetClass,
                        found.synthesize(),
                        found.getSource() instanceof Method source ? source : method));
    }

    /** Returns the covered methods of a bean's class. A compiler may copy the annotation to synthetic ones. */
    static List<Declaration> allOf(Class<?> beanClass) {
        Class<?> type = ClassUtils.getUserClass(beanClass);
        if (!AnnotationUtils.isCandidateClass(type, FiberAsync.class)) {
            return List.of();
        }
        return methodsOf(type).stream()
                .filter(method -> !method.isSynthetic())
                .flatMap(method -> find(method, type).stream())
                .toList();
    }

    static List<Method> methodsOf(Class<?> type) {
        try {
            return List.of(ReflectionUtils.getAllDeclaredMethods(type));
        } catch (IllegalStateException _) {
            // A signature names a class that is absent. Libraries have such beans, and they cannot be proxied anyway.
            return List.of();
        }
    }

    private static Optional<MergedAnnotation<FiberAsync>> onType(Method method, Class<?> targetClass) {
        return MergedAnnotations.from(targetClass, SearchStrategy.TYPE_HIERARCHY).stream(FiberAsync.class)
                .filter(found -> found.getSource() instanceof Class<?> type && covers(type, method, targetClass))
                .findFirst();
    }

    private static boolean covers(Class<?> type, Method method, Class<?> targetClass) {
        int modifiers = method.getModifiers();
        if (Modifier.isStatic(modifiers)
                || Modifier.isPrivate(modifiers)
                || method.isSynthetic()
                || ReflectionUtils.isObjectMethod(method)) {
            return false;
        }
        if (isRecordAccessor(method)) {
            return false;
        }
        if (type.isInterface()) {
            return Arrays.stream(type.getMethods())
                    .anyMatch(declared -> AopUtils.getMostSpecificMethod(declared, targetClass)
                            .equals(method));
        }
        // A method that is not public and could not be asynchronous is a helper, and no mistake.
        return Modifier.isPublic(modifiers) || (!Modifier.isFinal(modifiers) && hasAsynchronousReturnType(method));
    }

    /** The compiler makes them public, though they only hold the bean's dependencies. */
    private static boolean isRecordAccessor(Method method) {
        Class<?> type = method.getDeclaringClass();
        return type.isRecord()
                && Arrays.stream(type.getRecordComponents())
                        .anyMatch(component -> component.getAccessor().equals(method));
    }

    private static boolean hasAsynchronousReturnType(Method method) {
        return isVoid(method) || FUTURE_TYPES.contains(method.getReturnType());
    }

    /** A Kotlin function that is declared to return {@code Unit?} has that type in place of {@code void}. */
    static boolean isVoid(Method method) {
        return method.getReturnType() == void.class
                || method.getReturnType().getName().equals("kotlin.Unit");
    }

    /** Throws unless a proxy can intercept the method and hand a fiber to its caller. */
    void checkSignature() {
        ContainerMethods.check(this);
        if (KotlinDetector.isSuspendingFunction(method)) {
            throw mistake(
                    "is a suspend function, which runs as a coroutine",
                    "Remove suspend and return a CompletableFuture, which a coroutine can await().");
        }
        int modifiers = method.getModifiers();
        if (Modifier.isPrivate(modifiers)) {
            throw mistake("is private, so no proxy can intercept it", "Make it public, and call it from another bean.");
        }
        if (Modifier.isStatic(modifiers)) {
            throw mistake("is static, so no proxy can intercept it", "Make it an instance method.");
        }
        Subclassing.checkReachable(this);
        if (!Modifier.isPublic(modifiers)
                && !Modifier.isProtected(modifiers)
                && !method.getDeclaringClass().getPackageName().equals(targetClass.getPackageName())) {
            throw mistake("is package-private in another package, so no proxy can intercept it", "Make it public.");
        }
        if (!hasAsynchronousReturnType(method)) {
            throw mistake(
                    "returns " + method.getReturnType().getSimpleName(),
                    "Return void, CompletableFuture, CompletionStage, Future or Fiber.");
        }
        // One that comes with another annotation is not the user's to remove, and the proxy leaves it out.
        if (MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY).isDirectlyPresent(Async.class)
                || MergedAnnotations.from(targetClass, SearchStrategy.TYPE_HIERARCHY)
                        .isDirectlyPresent(Async.class)) {
            throw mistake("is also covered by @Async", "Remove @Async from the method and from its class.");
        }
    }

    /** Returns an exception whose first sentence ends with the given words. */
    FiberSetupException mistake(String but, String cure) {
        return new FiberSetupException(this + " is annotated @FiberAsync but " + but + ".", cure);
    }

    String fiberName() {
        return className() + "." + method.getName();
    }

    private String className() {
        boolean nameless = targetClass.isAnonymousClass() || targetClass.isHidden() || Proxy.isProxyClass(targetClass);
        return (nameless ? annotated.getDeclaringClass() : targetClass).getSimpleName();
    }

    @Override
    public String toString() {
        return Arrays.stream(method.getParameterTypes())
                .map(Class::getSimpleName)
                .collect(joining(", ", fiberName() + "(", ")"));
    }
}
