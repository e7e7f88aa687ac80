package io.fiberboot.internal.aop;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.internal.context.CallerContext;
import io.fiberboot.internal.declaration.Declaration;
import io.fiberboot.internal.support.FiberSetupException;
import io.fiberboot.internal.support.Priorities;
import io.fiberboot.scheduler.ScheduleGroup;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodClassKey;
import org.springframework.core.PriorityOrdered;
import org.springframework.util.function.SingletonSupplier;

/**
 * Turns each call of a {@link FiberAsync} method into a fiber. It is the outermost advice, so all other advice runs on
 * the fiber.
 *
 * <p>It is a plain advisor for Spring's auto-proxy creator, like that of {@code @Transactional}, and needs no AspectJ.
 * An advisor exists before ordinary beans do, so it looks those up only when a method is first checked or called.
 */
public final class FiberAsyncAspect implements PointcutAdvisor, MethodInterceptor, PriorityOrdered, DisposableBean {
    private final Map<MethodClassKey, FiberMethod> methods = new ConcurrentHashMap<>();
    private final ConfigurableListableBeanFactory beans;
    private final Supplier<Priorities> priorities;
    private final Supplier<FiberAsyncBeans> asyncBeans;

    /**
     * Creates the aspect of a context.
     *
     * @param beans holds a {@link FiberSchedulers} and a {@link CallerContext}
     * @param priorities supplies the named priorities
     */
    public FiberAsyncAspect(ConfigurableListableBeanFactory beans, Supplier<Priorities> priorities) {
        this.beans = beans;
        this.priorities = priorities;
        this.asyncBeans = SingletonSupplier.of(() -> FiberAsyncBeans.in(beans));
    }

    /** Tells whether a class has methods that the annotation covers. */
    public static boolean appliesTo(Class<?> beanClass) {
        return !Declaration.allOf(beanClass).isEmpty();
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Object target = invocation.getThis();
        if (target instanceof Advised inner && inner.indexOf((Advice) this) >= 0) {
            // A bean that is published under a second name is proxied twice, but its call is one fiber.
            return invocation.proceed();
        }
        Method method = invocation.getMethod();
        Class<?> targetClass = target == null ? method.getDeclaringClass() : target.getClass();
        MethodClassKey key = new MethodClassKey(method, targetClass);
        FiberMethod prepared = methods.get(key);
        if (prepared == null) {
            // Not computeIfAbsent: preparing may create beans, and they may call annotated methods.
            FiberMethod fresh = prepare(Declaration.find(method, targetClass).orElseThrow());
            prepared = requireNonNullElse(methods.putIfAbsent(key, fresh), fresh);
        }
        return prepared.call(invocation);
    }

    /** Creates the beans that calls depend on, even lazy ones: among them groups, which their scheduler then knows. */
    void lookUpBeans() {
        beans.getBeansOfType(ScheduleGroup.class, false, true);
        requireNonNull(asyncBeans.get());
    }

    /** Throws a {@link FiberSetupException} if the declaration has a mistake. */
    FiberMethod prepare(Declaration declaration) {
        return new FiberMethod(declaration, asyncBeans.get(), priorities.get(), beans);
    }

    @Override
    public Pointcut getPointcut() {
        return FiberMethods.OF_SUBCLASSABLE;
    }

    @Override
    public Advice getAdvice() {
        return this;
    }

    /** Comes even before the advice that exposes the invocation to AspectJ aspects, as that uses a thread local. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public void destroy() {
        methods.values().forEach(FiberMethod::close);
    }
}
