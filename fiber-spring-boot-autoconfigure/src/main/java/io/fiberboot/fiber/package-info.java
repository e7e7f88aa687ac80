/** The mechanism: runs fibers on carrier threads, in the order that an {@link io.fiberboot.fiber.Algorithm} picks. */
@NullMarked
package io.fiberboot.fiber;

import org.jspecify.annotations.NullMarked;
