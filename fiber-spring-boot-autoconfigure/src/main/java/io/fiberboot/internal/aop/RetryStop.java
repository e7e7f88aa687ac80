package io.fiberboot.internal.aop;

import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.support.Advisors;
import java.util.Set;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.aspectj.AbstractAspectJAdvice;
import org.springframework.aop.framework.Advised;

/**
 * Stands behind the retrying advice of any bean, and ends its retries on a cancelled fiber. The attempt that failed has
 * used up the interrupt, which is all that such a library stops for, so this sets it again.
 */
final class RetryStop implements MethodInterceptor {
    private static final RetryStop INSTANCE = new RetryStop();
    private static final Set<String> RETRYING = Set.of(
            "org.springframework.resilience.retry.AbstractRetryInterceptor",
            "org.springframework.retry.annotation.AnnotationAwareRetryOperationsInterceptor",
            "org.springframework.retry.interceptor.RetryOperationsInterceptor",
            "io.github.resilience4j.spring6.retry.configure.RetryAspect");

    private RetryStop() {}

    static void addTo(Advised proxy) {
        Advisors.addBehind(proxy, RetryStop::retries, Pointcut.TRUE, INSTANCE);
    }

    private static boolean retries(Advice advice) {
        // By name first: the class of AspectJ advice cannot be linked without the weaver.
        Class<?> type = advice.getClass().getName().equals("org.springframework.aop.aspectj.AspectJAroundAdvice")
                ? ((AbstractAspectJAdvice) advice).getAspectJAdviceMethod().getDeclaringClass()
                : advice.getClass();
        while (type != null && !RETRYING.contains(type.getName())) {
            type = type.getSuperclass();
        }
        return type != null;
    }

    static void interruptIfCancelled() {
        if (ThisFiber.isCancelled()) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        try {
            return invocation.proceed();
        } catch (Throwable failure) {
            interruptIfCancelled();
            throw failure;
        }
    }
}
