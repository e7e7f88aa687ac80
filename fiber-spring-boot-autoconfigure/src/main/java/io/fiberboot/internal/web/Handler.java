package io.fiberboot.internal.web;

import io.fiberboot.internal.aop.PriorityMethod;
import org.jspecify.annotations.Nullable;

/**
 * A controller's method.
 *
 * @param name that of its route, which no other method has
 * @param annotation null if it has no {@code @FiberPriority}
 */
record Handler(String name, @Nullable PriorityMethod annotation) {}
