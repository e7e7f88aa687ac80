package io.fiberboot.internal.aop;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/**
 * A bean that applies the annotation of some {@link PriorityMethod}s itself, to a piece of work that is longer than the
 * call. A web request has its handler's priority and permit until the response is complete.
 */
public interface PriorityScope {
    /** Tells at start-up whether the method is one of those. */
    boolean mayCover(Method method);

    /** Returns true if the calling thread's work has what the annotation says, having waited for that if need be. */
    boolean covers(PriorityMethod method, @Nullable Object[] arguments);
}
