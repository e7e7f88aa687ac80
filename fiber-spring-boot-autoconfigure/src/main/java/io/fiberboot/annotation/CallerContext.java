package io.fiberboot.annotation;

import io.fiberboot.fiber.FiberManager;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Carries the caller's context to a fiber: the MDC, the authentication, and whatever has an accessor in Micrometer's
 * {@link ContextRegistry}, such as the current observation. The application's {@link TaskDecorator} beans run inside
 * that context.
 *
 * <p>It is no {@code TaskDecorator} itself, because Spring Boot would then apply it to its own executors.
 */
public final class CallerContext implements UnaryOperator<Runnable>, SmartInitializingSingleton {
    /** Also the key of Spring Security's own accessor, which would share one mutable context between threads. */
    private static final String SECURITY_CONTEXT = "org.springframework.security.core.context.SecurityContext";

    private final ContextSnapshotFactory builtIn;
    private final ContextSnapshotFactory registered = ContextSnapshotFactory.builder()
            .captureKeyPredicate(key -> !SECURITY_CONTEXT.equals(key))
            .build();
    private final Supplier<TaskDecorator> decorators;

    /** Creates one that looks up the decorators when it first needs them, so that they may depend on any bean. */
    public CallerContext(ObjectProvider<TaskDecorator> decorators) {
        ContextRegistry registry = new ContextRegistry();
        ClassLoader loader = getClass().getClassLoader();
        if (ClassUtils.isPresent("org.slf4j.MDC", loader)) {
            registry.registerThreadLocalAccessor(new Slf4jThreadLocalAccessor());
        }
        if (ClassUtils.isPresent(SECURITY_CONTEXT, loader)) {
            registry.registerThreadLocalAccessor(new AuthenticationAccessor());
        }
        this.builtIn =
                ContextSnapshotFactory.builder().contextRegistry(registry).build();
        this.decorators = SingletonSupplier.of(
                () -> new CompositeTaskDecorator(decorators.orderedStream().toList()));
    }

    /** Captures the calling thread's context, and returns a task that runs the given one in it. */
    @Override
    public Runnable apply(Runnable task) {
        // The MDC is set first, so that a tracer's entries go on top of it.
        return builtIn.captureAll()
                .wrap(registered.captureAll().wrap(decorators.get().decorate(task)));
    }

    /** Returns a decorator for the manager's fibers that applies this context once, and keeps the manager's own. */
    public UnaryOperator<Runnable> decoratorFor(FiberManager manager) {
        UnaryOperator<Runnable> own = manager.decorator().orElse(null);
        return own == null || own instanceof CallerContext ? this : task -> apply(own.apply(task));
    }

    /** Looks up the decorators, as the first call may come when the context is closing and creates no more beans. */
    @Override
    public void afterSingletonsInstantiated() {
        var _ = decorators.get();
    }
}
