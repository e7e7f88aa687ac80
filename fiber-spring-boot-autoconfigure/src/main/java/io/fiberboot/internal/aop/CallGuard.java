package io.fiberboot.internal.aop;

import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.support.Body;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;

/**
 * Stands behind another advice of an annotated method, which may proceed late, twice or on a thread of its own. What
 * lies further in then still runs on a fiber of the call, and not at all once the call is cancelled.
 */
final class CallGuard implements MethodInterceptor {
    static final CallGuard INSTANCE = new CallGuard();

    /** The attributes of an invocation are shared with its clones, and so reach any thread. */
    private static final String CONTINUATIONS = CallGuard.class.getName();

    private CallGuard() {}

    static boolean isIn(MethodInvocation invocation) {
        return invocation instanceof ProxyMethodInvocation proxied
                && proxied.getProxy() instanceof Advised proxy
                && proxy.indexOf(INSTANCE) >= 0;
    }

    static void attach(MethodInvocation invocation, Continuations continuations) {
        ((ProxyMethodInvocation) invocation).setUserAttribute(CONTINUATIONS, continuations);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The advice gets the fiber as the method's result.
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        if (!(((ProxyMethodInvocation) invocation).getUserAttribute(CONTINUATIONS) instanceof Continuations call)) {
            return invocation.proceed();
        }
        if (call.isOnItsFiber()) {
            return proceedUnlessCancelled(invocation::proceed);
        }
        // AspectJ advice further in finds the invocation in a thread local.
        return call.resume(() -> proceedUnlessCancelled(() -> ExposeInvocationInterceptor.INSTANCE.invoke(invocation)));
    }

    /** A cancelled body may return half a result, which no cache must keep. */
    private static @Nullable Object proceedUnlessCancelled(Body rest) throws Throwable {
        try {
            throwIfCancelled();
            Object result = rest.run();
            // An unfinished future may be a child, which is cancelled only if it is returned.
            if (!(result instanceof Future<?> future) || future.isDone()) {
                throwIfCancelled();
            }
            return result;
        } catch (Throwable failure) {
            RetryStop.interruptIfCancelled();
            throw failure;
        }
    }

    private static void throwIfCancelled() {
        if (ThisFiber.isCancelled()) {
            throw new CancellationException("The call was cancelled");
        }
    }
}
