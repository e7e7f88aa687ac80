package io.fiberboot.annotation;

import io.fiberboot.fiber.FiberManager;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Carries the caller's context to a fiber: the MDC, the authentication, the locale, a tracing agent's trace, and
 * whatever has an accessor in Micrometer's {@link ContextRegistry}, such as the current observation. The application's
 * {@link TaskDecorator} beans run inside that context.
 *
 * <p>It is no {@code TaskDecorator} itself, because Spring Boot would then apply it to its own executors.
 */
public final class CallerContext implements UnaryOperator<Runnable>, BeanFactoryAware, SmartInitializingSingleton {
    private final ContextSnapshotFactory mdc;

    /** From the innermost to the outermost. */
    private final Supplier<List<TaskDecorator>> decorators;

    private Supplier<List<CopiedLocal<?>>> copied = () -> List.of(CopiedLocal.LOCALE);

    /** Creates one that looks up the decorators when it first needs them, so that they may depend on any bean. */
    public CallerContext(ObjectProvider<TaskDecorator> decorators) {
        ContextRegistry registry = new ContextRegistry();
        if (isPresent("org.slf4j.MDC")) {
            registry.registerThreadLocalAccessor(new Slf4jThreadLocalAccessor());
        }
        this.mdc = ContextSnapshotFactory.builder().contextRegistry(registry).build();
        this.decorators = SingletonSupplier.of(() -> {
            List<TaskDecorator> all = new ArrayList<>(decorators.orderedStream().toList());
            all.add(new ContextPropagatingTaskDecorator());
            return all;
        });
    }

    @Override
    public void setBeanFactory(BeanFactory beans) {
        if (isPresent("org.springframework.security.core.context.SecurityContext")) {
            copied = SingletonSupplier.of(() -> {
                List<CopiedLocal<?>> all = new ArrayList<>(SecurityLocals.in(beans));
                all.add(CopiedLocal.LOCALE);
                return all;
            });
        }
    }

    /** Captures the calling thread's context, and returns a task that runs the given one in it. */
    @Override
    public Runnable apply(Runnable task) {
        List<CopiedLocal.Copy<?>> copies = new ArrayList<>();
        for (CopiedLocal<?> local : copied.get()) {
            CopiedLocal.Copy<?> copy = local.capture();
            if (copy != null) {
                copies.add(copy);
            }
        }
        Runnable wrapped = task;
        for (TaskDecorator decorator : decorators.get()) {
            for (CopiedLocal.Copy<?> copy : copies) {
                wrapped = copy.insteadOfOriginal(wrapped);
            }
            wrapped = decorator.decorate(wrapped);
        }
        for (CopiedLocal.Copy<?> copy : copies) {
            wrapped = copy.around(wrapped);
        }
        // The MDC is set before the decorators run, so that a tracer's entries go on top of it.
        return AgentContext.attachTo(mdc.captureAll().wrap(wrapped));
    }

    /** Returns a decorator for the manager's fibers that applies this context once, and keeps the manager's own. */
    public UnaryOperator<Runnable> decoratorFor(FiberManager manager) {
        UnaryOperator<Runnable> own = manager.decorator().orElse(null);
        return own == null || own instanceof CallerContext ? this : task -> apply(own.apply(task));
    }

    /** Looks up the beans, as the first call may come when the context is closing and creates no more of them. */
    @Override
    public void afterSingletonsInstantiated() {
        var _ = decorators.get();
        var _ = copied.get();
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, CallerContext.class.getClassLoader());
    }
}
