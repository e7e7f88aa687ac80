package io.fiberboot.internal.context;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.FiberManager;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.i18n.LocaleContextThreadLocalAccessor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;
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
    /** Also the key of Spring Security's own accessor. */
    private static final String SECURITY_CONTEXT = "org.springframework.security.core.context.SecurityContext";

    /** Their accessors would hold on to the caller's own objects, of which the fiber gets copies. */
    private static final Set<Object> COPIED = Set.of(SECURITY_CONTEXT, LocaleContextThreadLocalAccessor.KEY);

    private final ContextSnapshotFactory mdc;
    private final ContextSnapshotFactory registered = ContextSnapshotFactory.builder()
            .captureKeyPredicate(key -> !COPIED.contains(key))
            .build();
    private final Supplier<List<TaskDecorator>> decorators;
    private Supplier<List<CopiedLocal<?>>> security = List::of;

    /** Creates one that looks up the decorators when it first needs them, so that they may depend on any bean. */
    public CallerContext(ObjectProvider<TaskDecorator> decorators) {
        ContextRegistry registry = new ContextRegistry();
        if (isPresent("org.slf4j.MDC")) {
            registry.registerThreadLocalAccessor(new Slf4jThreadLocalAccessor());
        }
        this.mdc = ContextSnapshotFactory.builder().contextRegistry(registry).build();
        this.decorators = SingletonSupplier.of(() -> decorators.orderedStream().toList());
    }

    @Override
    public void setBeanFactory(BeanFactory beans) {
        if (isPresent(SECURITY_CONTEXT)) {
            security = SingletonSupplier.of(() -> SecurityLocals.in(beans));
        }
    }

    /** Captures the calling thread's context, and returns a task that runs the given one in it. */
    @Override
    public Runnable apply(Runnable task) {
        List<CopiedLocal.Copy<?>> logins = new ArrayList<>();
        for (CopiedLocal<?> local : security.get()) {
            logins.add(requireNonNull(local.capture()));
        }
        Runnable wrapped = around(logins, registered.captureAll().wrap(decorate(task, logins)));
        CopiedLocal.Copy<?> locale = CopiedLocal.LOCALE.capture();
        // The MDC is set before the registered accessors run, so that a tracer's entries go on top of it.
        return AgentContext.attachTo(mdc.captureAll().wrap(locale == null ? wrapped : locale.around(wrapped)));
    }

    /** A decorator may capture the security context too, so it is shown the fiber's copy and not the caller's own. */
    private Runnable decorate(Runnable task, List<CopiedLocal.Copy<?>> logins) {
        List<TaskDecorator> all = decorators.get();
        if (all.isEmpty()) {
            return task;
        }
        AtomicReference<Runnable> decorated = new AtomicReference<>(task);
        around(logins, () -> decorated.set(new CompositeTaskDecorator(all).decorate(task)))
                .run();
        return requireNonNull(decorated.get(), "The task decorator returned null");
    }

    private static Runnable around(List<CopiedLocal.Copy<?>> copies, Runnable task) {
        Runnable wrapped = task;
        for (CopiedLocal.Copy<?> copy : copies) {
            wrapped = copy.around(wrapped);
        }
        return wrapped;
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
        var _ = security.get();
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, CallerContext.class.getClassLoader());
    }
}
