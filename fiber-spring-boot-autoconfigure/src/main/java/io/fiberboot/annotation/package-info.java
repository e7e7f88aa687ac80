/**
 * {@link io.fiberboot.annotation.FiberAsync} turns a call into a fiber, and {@link io.fiberboot.annotation.FiberPriority}
 * gives an ordinary call a priority.
 */
@NullMarked
package io.fiberboot.annotation;

import org.jspecify.annotations.NullMarked;
