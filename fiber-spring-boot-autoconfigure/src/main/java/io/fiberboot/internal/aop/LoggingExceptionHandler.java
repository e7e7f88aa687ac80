package io.fiberboot.internal.aop;

import io.fiberboot.annotation.FiberAsync;
import java.lang.reflect.Method;
import java.util.concurrent.CancellationException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;

/** Logs the failure of a {@code void} method, without its arguments. */
final class LoggingExceptionHandler implements AsyncUncaughtExceptionHandler {
    private static final Log log = LogFactory.getLog(FiberAsync.class);

    @Override
    public void handleUncaughtException(Throwable failure, Method method, @Nullable Object... arguments) {
        String call = "@FiberAsync call of " + method.getDeclaringClass().getName() + "." + method.getName();
        if (failure instanceof CancellationException) {
            // A shutdown may cancel thousands, and their stack traces say nothing.
            log.error(call + " was cancelled: " + failure);
        } else {
            log.error(call + " failed", failure);
        }
    }
}
