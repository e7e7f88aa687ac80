package io.fiberboot.internal.aop;

import io.fiberboot.annotation.FiberPriority;
import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.internal.declaration.Declaration;
import io.fiberboot.internal.support.FiberSetupException;
import io.fiberboot.internal.support.Priorities;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodClassKey;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotationUtils;

/**
 * Runs each call of a {@link FiberPriority} method with its priority. It comes before other advice, so that a
 * transaction asks for its connection with that priority, and after the wait for a permit.
 */
public final class FiberPriorityAspect implements PointcutAdvisor, MethodInterceptor, Ordered {
    private final Map<MethodClassKey, Optional<PriorityMethod>> methods = new ConcurrentHashMap<>();
    private final Pointcut pointcut = new PriorityMethods();
    private final ConfigurableListableBeanFactory beans;
    private final Supplier<Priorities> priorities;

    /** Creates the aspect of a context, which holds a {@link FiberSchedulers}. */
    public FiberPriorityAspect(ConfigurableListableBeanFactory beans, Supplier<Priorities> priorities) {
        this.beans = beans;
        this.priorities = priorities;
    }

    /** Returns the method if the annotation covers it. */
    public @Nullable PriorityMethod find(Method method, Class<?> beanClass) {
        MethodClassKey key = new MethodClassKey(method, beanClass);
        Optional<PriorityMethod> found = methods.get(key);
        if (found == null) {
            // Not computeIfAbsent: preparing may create beans, and they may call annotated methods.
            found = Declaration.findPriority(method, beanClass).map(this::prepare);
            methods.put(key, found);
        }
        return found.orElse(null);
    }

    /** Throws a {@link FiberSetupException} if the declaration has a mistake. */
    PriorityMethod prepare(Declaration declaration) {
        return new PriorityMethod(declaration, beans.getBean(FiberSchedulers.class), priorities.get(), beans);
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Object target = invocation.getThis();
        Method called = invocation.getMethod();
        PriorityMethod method = find(called, target == null ? called.getDeclaringClass() : target.getClass());
        return method == null ? invocation.proceed() : method.call(invocation);
    }

    @Override
    public Pointcut getPointcut() {
        return pointcut;
    }

    @Override
    public Advice getAdvice() {
        return this;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 1;
    }

    private static final class PriorityMethods extends StaticMethodMatcherPointcut {
        PriorityMethods() {
            setClassFilter(type -> AnnotationUtils.isCandidateClass(type, FiberPriority.class));
        }

        @Override
        public boolean matches(Method method, Class<?> targetClass) {
            return Declaration.findPriority(method, targetClass).isPresent();
        }
    }
}
