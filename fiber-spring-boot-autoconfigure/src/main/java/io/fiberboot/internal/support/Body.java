package io.fiberboot.internal.support;

import org.jspecify.annotations.Nullable;

/** An intercepted method, with the advice that is still to run. */
@FunctionalInterface
public interface Body {

    /** Runs the method and returns what it returned. */
    @Nullable
    Object run() throws Throwable;
}
