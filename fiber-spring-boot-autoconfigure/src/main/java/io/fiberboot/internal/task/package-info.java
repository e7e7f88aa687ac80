/** A fiber's outcome, cancellation and joins. Not for applications. */
@NullMarked
package io.fiberboot.internal.task;

import org.jspecify.annotations.NullMarked;
