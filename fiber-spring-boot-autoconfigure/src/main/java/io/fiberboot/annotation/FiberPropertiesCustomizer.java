package io.fiberboot.annotation;

import io.fiberboot.fiber.FiberProperties;
import org.aopalliance.intercept.MethodInvocation;

/** A bean that sets an algorithm's own properties, such as a deadline, from a {@link FiberAsync} call. */
@FunctionalInterface
public interface FiberPropertiesCustomizer {

    /**
     * Called on the caller's thread, after the priority is set and before the fiber is first queued. An exception
     * reaches the caller, and the call does not run. If advice moves the call to another thread, this is called again on
     * the fiber that continues it, as that starts.
     *
     * @param properties of the class that the scheduler's algorithm creates; test it with {@code instanceof}
     * @param invocation the call, to be read and not to proceed
     */
    void customize(FiberProperties properties, MethodInvocation invocation);
}
