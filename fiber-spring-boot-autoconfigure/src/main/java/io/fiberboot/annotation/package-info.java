/** Turns a call of a {@link io.fiberboot.annotation.FiberAsync} method into a fiber. */
@NullMarked
package io.fiberboot.annotation;

import org.jspecify.annotations.NullMarked;
