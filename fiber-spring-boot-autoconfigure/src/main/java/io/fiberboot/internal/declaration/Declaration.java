package io.fiberboot.internal.declaration;

import static java.util.stream.Collectors.joining;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.annotation.FiberPriority;
import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.internal.support.FiberSetupException;
import io.fiberboot.internal.support.Spelling;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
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
public record Declaration(Method method, Class<?> targetClass, MergedAnnotation<?> annotation, Method annotated) {
    private static final Set<Class<?>> FUTURE_TYPES =
            Set.of(Future.class, CompletionStage.class, CompletableFuture.class, Fiber.class);

    /** Finds the annotation on the method or one that it overrides, and failing that on a type. */
    public static Optional<Declaration> find(Method called, Class<?> beanClass) {
        return find(FiberAsync.class, called, beanClass);
    }

    /** Finds {@link FiberPriority} in the same way. One on a type does not cover a {@link FiberAsync} method. */
    public static Optional<Declaration> findPriority(Method called, Class<?> beanClass) {
        return find(FiberPriority.class, called, beanClass)
                .filter(found -> !found.isFromType() || find(called, beanClass).isEmpty());
    }

    private static <A extends Annotation> Optional<Declaration> find(Class<A> kind, Method called, Class<?> beanClass) {
        Class<?> targetClass = ClassUtils.getUserClass(beanClass);
        Method method = AopUtils.getMostSpecificMethod(called, targetClass);
        return MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY).stream(kind)
                .findFirst()
                .or(() -> onType(kind, method, targetClass))
                .map(found -> new Declaration(
                        method, targetClass, found, found.getSource() instanceof Method source ? source : method));
    }

    /** Returns the methods of a bean's class that {@link FiberAsync} covers. */
    public static List<Declaration> allOf(Class<?> beanClass) {
        return allOf(beanClass, Declaration::find);
    }

    public static List<Declaration> allPrioritiesOf(Class<?> beanClass) {
        return allOf(beanClass, Declaration::findPriority);
    }

    /** A compiler may copy the annotation to synthetic methods. */
    private static List<Declaration> allOf(
            Class<?> beanClass, BiFunction<Method, Class<?>, Optional<Declaration>> finder) {
        Class<?> type = ClassUtils.getUserClass(beanClass);
        if (!AnnotationUtils.isCandidateClass(type, FiberAsync.class)) {
            return List.of();
        }
        return methodsOf(type).stream()
                .filter(method -> !method.isSynthetic())
                .flatMap(method -> finder.apply(method, type).stream())
                .toList();
    }

    public static List<Method> methodsOf(Class<?> type) {
        try {
            return List.of(ReflectionUtils.getAllDeclaredMethods(type));
        } catch (IllegalStateException _) {
            // A signature names a class that is absent. Libraries have such beans, and they cannot be proxied anyway.
            return List.of();
        }
    }

    private static <A extends Annotation> Optional<MergedAnnotation<A>> onType(
            Class<A> kind, Method method, Class<?> targetClass) {
        return MergedAnnotations.from(targetClass, SearchStrategy.TYPE_HIERARCHY).stream(kind)
                .filter(found -> found.getSource() instanceof Class<?> type && covers(kind, type, method, targetClass))
                .findFirst();
    }

    private static boolean covers(Class<?> kind, Class<?> type, Method method, Class<?> targetClass) {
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
        if (kind == FiberPriority.class) {
            return !Modifier.isFinal(modifiers)
                    && (Modifier.isPublic(modifiers)
                            || Modifier.isProtected(modifiers)
                            || isInPackageOf(targetClass, method));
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
    public static boolean isVoid(Method method) {
        return method.getReturnType() == void.class
                || method.getReturnType().getName().equals("kotlin.Unit");
    }

    /** Throws unless a proxy can intercept the method and hand a fiber to its caller. */
    public void checkSignature() {
        LifecycleMethods.check(this);
        if (KotlinDetector.isSuspendingFunction(method)) {
            throw mistake(
                    "is a suspend function, which runs as a coroutine",
                    "Remove suspend and return a CompletableFuture, which a coroutine can await().");
        }
        checkModifiers();
        Subclassing.checkReachable(this);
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

    /** Throws unless a proxy can intercept a {@link FiberPriority} method. */
    public void checkPrioritySignature() {
        if (find(method, targetClass).isPresent()) {
            throw mistake(
                    "is also covered by @FiberAsync", "Remove @FiberPriority, and give @FiberAsync the priority.");
        }
        checkModifiers();
        if (!targetClass.isInterface() && !Proxy.isProxyClass(targetClass)) {
            Subclassing.checkOverridable(this);
        }
    }

    private void checkModifiers() {
        int modifiers = method.getModifiers();
        if (Modifier.isPrivate(modifiers)) {
            throw mistake("is private, so no proxy can intercept it", "Make it public, and call it from another bean.");
        }
        if (Modifier.isStatic(modifiers)) {
            throw mistake("is static, so no proxy can intercept it", "Make it an instance method.");
        }
        if (!Modifier.isPublic(modifiers) && !Modifier.isProtected(modifiers) && !isInPackageOf(targetClass, method)) {
            throw mistake("is package-private in another package, so no proxy can intercept it", "Make it public.");
        }
    }

    private static boolean isInPackageOf(Class<?> type, Method method) {
        return method.getDeclaringClass().getPackageName().equals(type.getPackageName());
    }

    public boolean isFromType() {
        return annotation.getSource() instanceof Class<?>;
    }

    public boolean isAsync() {
        return annotation.getType() == FiberAsync.class;
    }

    /** Returns an attribute with its placeholders resolved. */
    public String text(String attribute, ConfigurableBeanFactory beans) {
        try {
            return Objects.toString(beans.resolveEmbeddedValue(annotation.getString(attribute)), "")
                    .strip();
        } catch (IllegalArgumentException e) {
            throw mistake(
                    "has a placeholder without a value: " + e.getMessage(),
                    "Set the property, or give a default after a colon.");
        }
    }

    /** Returns an attribute that holds a name, or null if it is empty. */
    public @Nullable String name(String attribute, ConfigurableBeanFactory beans) {
        String text = text(attribute, beans);
        return text.isEmpty() ? null : text;
    }

    /** Returns an attribute as a duration, or null if it is empty. */
    public @Nullable Duration duration(String attribute, ConfigurableBeanFactory beans) {
        String text = text(attribute, beans);
        if (text.isEmpty()) {
            return null;
        }
        return Spelling.duration(text)
                .filter(Duration::isPositive)
                .orElseThrow(() -> mistake(
                        "has the " + attribute + " '" + text + "'",
                        "Give a positive duration with its unit, such as 500ms, 30s or 2m."));
    }

    public boolean flag(String attribute) {
        return annotation.getBoolean(attribute);
    }

    /** Returns what finds the scheduler and the group of the annotation, or throws its {@link #mistake}. */
    public SchedulerLookup lookupIn(FiberSchedulers schedulers) {
        return new SchedulerLookup(schedulers, (what, cure) -> mistake("names " + what, cure));
    }

    /** Returns an exception whose first sentence ends with the given words. */
    public FiberSetupException mistake(String but, String cure) {
        return new FiberSetupException(
                this + " is annotated @" + annotation.getType().getSimpleName() + " but " + but + ".", cure);
    }

    public String fiberName() {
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
