package io.fiberboot.annotation;

import io.fiberboot.annotation.FiberAsyncObserver.Body;
import io.fiberboot.annotation.FiberAsyncObserver.Watch;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.ThisFiber;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;

/** One call: the body of its fiber, and who is told how it ends. */
final class FiberCall implements Callable<@Nullable CompletionStage<Object>> {
    private static final Log log = LogFactory.getLog(FiberAsync.class);

    private final MethodInvocation invocation;
    private final Method method;
    private final AsyncUncaughtExceptionHandler exceptionHandler;
    private List<Watch> watches = List.of();

    /** Set once the handler has been told, or must not be. */
    private volatile boolean accountedFor;

    FiberCall(MethodInvocation invocation, Method method, AsyncUncaughtExceptionHandler exceptionHandler) {
        this.invocation = invocation;
        this.method = method;
        this.exceptionHandler = exceptionHandler;
    }

    /** Holds the fiber back until the caller's transaction, if any, commits. A rollback is no failure to report. */
    FiberBuilder deferUntilCommit(FiberBuilder fiber) {
        return CommitGate.ofCurrentTransaction(() -> accountedFor = true)
                .map(fiber::deferUntil)
                .orElse(fiber);
    }

    void show(FiberAsyncObserver.Call description, List<FiberAsyncObserver> observers) {
        watches = new ArrayList<>(observers.size());
        for (FiberAsyncObserver observer : observers) {
            try {
                Watch watch = observer.called(description);
                if (watch != null) {
                    watches.add(watch);
                }
            } catch (RuntimeException e) {
                log.error("An observer failed at a call of " + method, e);
            }
        }
    }

    /** Returns the fiber, or null for a {@code void} method. */
    @Nullable
    Fiber<?> spawn(FiberBuilder builder) {
        try {
            Fiber<?> fiber =
                    (isVoid() || !watches.isEmpty() ? builder.whenEnded(this::ended) : builder).spawnChained(this);
            return isVoid() ? null : fiber;
        } catch (RuntimeException | Error refusal) {
            endWatches(refusal);
            throw refusal;
        }
    }

    @Override
    public @Nullable CompletionStage<Object> call() {
        try {
            return toStage(watches.isEmpty() ? invocation.proceed() : watched().run());
        } catch (Throwable failure) {
            // Reported here, the handler sees the caller's context. After a cancellation, its reason is the news.
            if (isVoid() && !ThisFiber.isCancelled()) {
                report(failure);
            }
            throw FiberCall.<RuntimeException>rethrow(failure);
        }
    }

    private Body watched() {
        Body body = invocation::proceed;
        for (Watch watch : watches.reversed()) {
            Body inner = body;
            body = () -> watch.around(inner);
        }
        return body;
    }

    @SuppressWarnings("unchecked") // The stage is only read, and the caller knows its type.
    private static @Nullable CompletionStage<Object> toStage(@Nullable Object returned) {
        return returned instanceof Future<?> future && !(returned instanceof CompletionStage<?>)
                ? PlainFutures.toStage(future)
                : (CompletionStage<Object>) returned;
    }

    private void ended(@Nullable Throwable failure) {
        if (failure != null && isVoid()) {
            report(failure);
        }
        endWatches(failure);
    }

    private void report(Throwable failure) {
        if (accountedFor) {
            return;
        }
        accountedFor = true;
        try {
            exceptionHandler.handleUncaughtException(failure, method, invocation.getArguments());
        } catch (Throwable second) {
            log.error("@FiberAsync call of " + method + " failed, and its exception handler threw " + second, failure);
        }
    }

    private void endWatches(@Nullable Throwable failure) {
        for (Watch watch : watches.reversed()) {
            try {
                watch.ended(failure);
            } catch (RuntimeException e) {
                log.error("An observer failed at the end of a call of " + method, e);
            }
        }
    }

    private boolean isVoid() {
        return method.getReturnType() == void.class;
    }

    @SuppressWarnings("unchecked") // A method may throw any Throwable, and its future must fail with that very one.
    private static <T extends Throwable> RuntimeException rethrow(Throwable failure) throws T {
        throw (T) failure;
    }
}
