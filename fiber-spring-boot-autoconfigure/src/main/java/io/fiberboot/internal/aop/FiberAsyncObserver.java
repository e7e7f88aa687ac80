package io.fiberboot.internal.aop;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.annotation.FiberPropertiesCustomizer;
import io.fiberboot.internal.support.Body;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** A bean that follows {@link FiberAsync} calls, to trace or measure them. It never sees their arguments. */
@FunctionalInterface
public interface FiberAsyncObserver {

    /** Called on the caller's thread before the fiber is offered. Returns null to ignore the call. */
    @Nullable
    Watch called(Call call);

    /**
     * Describes a call.
     *
     * @param method the method that will run
     * @param targetClass the bean's class, without any proxy
     * @param scheduler the name of the scheduler that it goes to
     * @param group the name of its group, or null
     * @param priority its priority, before any {@link FiberPropertiesCustomizer}
     */
    record Call(
            Method method,
            Class<?> targetClass,
            String scheduler,
            @Nullable String group,
            int priority) {}

    /** Follows one call. */
    interface Watch {

        /**
         * Runs the body, once, and returns its result. Called on the fiber, inside the caller's propagated context, and
         * again for the rest of the body on each fiber that continues the call after advice has left the first.
         */
        default @Nullable Object around(Body body) throws Throwable {
            return body.run();
        }

        /**
         * Called exactly once, on any thread, also for a call that was refused or never started.
         *
         * @param failure the refusal, cancellation or exception, or null after success
         */
        void ended(@Nullable Throwable failure);
    }
}
