package io.fiberboot.annotation;

import static java.util.stream.Collectors.joining;

import io.fiberboot.fiber.Fiber;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.springframework.aop.support.AopUtils;
import org.springframework.cache.annotation.AnnotationCacheOperationSource;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.core.annotation.AnnotatedElementUtils;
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
    private static final Set<Class<?>> RETURN_TYPES =
            Set.of(void.class, Future.class, CompletionStage.class, CompletableFuture.class, Fiber.class);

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
        if (type.isInterface()) {
            return Arrays.stream(type.getMethods())
                    .anyMatch(declared -> AopUtils.getMostSpecificMethod(declared, targetClass)
                            .equals(method));
        }
        // A method that is not public and could not be asynchronous is a helper, and no mistake.
        return Modifier.isPublic(modifiers)
                || (!Modifier.isFinal(modifiers) && RETURN_TYPES.contains(method.getReturnType()));
    }

    /** Throws unless a proxy can intercept the method and hand a fiber to its caller. */
    void checkSignature() {
        int modifiers = method.getModifiers();
        if (Modifier.isPrivate(modifiers)) {
            throw mistake("is private, so no proxy can intercept it", "Make it public, and call it from another bean.");
        }
        if (Modifier.isStatic(modifiers)) {
            throw mistake("is static, so no proxy can intercept it", "Make it an instance method.");
        }
        // Those of a JDK proxy, such as a repository, all are, and are reached through its interfaces.
        if (Modifier.isFinal(modifiers) && !Proxy.isProxyClass(method.getDeclaringClass())) {
            throw mistake("is final, so no proxy can intercept it", "Remove the modifier final.");
        }
        if (!Modifier.isPublic(modifiers)
                && !Modifier.isProtected(modifiers)
                && !method.getDeclaringClass().getPackageName().equals(targetClass.getPackageName())) {
            throw mistake("is package-private in another package, so no proxy can intercept it", "Make it public.");
        }
        if (!RETURN_TYPES.contains(method.getReturnType())) {
            throw mistake(
                    "returns " + method.getReturnType().getSimpleName(),
                    "Return void, CompletableFuture, CompletionStage, Future or Fiber.");
        }
        if (AnnotatedElementUtils.hasAnnotation(method, Async.class)
                || AnnotatedElementUtils.hasAnnotation(targetClass, Async.class)) {
            throw mistake("is also covered by @Async", "Remove @Async from the method and from its class.");
        }
        if (isLoadedByItsCache()) {
            throw mistake(
                    "is @Cacheable(sync = true), so the cache would run it on a thread of its own, off the fiber",
                    "Remove sync, or move @Cacheable to a method of another bean that returns the plain value.");
        }
    }

    private boolean isLoadedByItsCache() {
        if (!CompletableFuture.class.isAssignableFrom(method.getReturnType())) {
            return false;
        }
        Collection<CacheOperation> operations =
                new AnnotationCacheOperationSource(false).getCacheOperations(method, targetClass);
        return operations != null
                && operations.stream()
                        .anyMatch(operation -> operation instanceof CacheableOperation cacheable && cacheable.isSync());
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
