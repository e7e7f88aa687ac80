/**
 * Finds the annotations on a bean's methods. Not for applications.
 *
 * <p>A {@code Declaration} is one method with its annotation, and words the mistakes in it. {@code Subclassing} knows
 * which kind of proxy can intercept it, and {@code LifecycleMethods} which methods none does.
 * {@code SchedulerLookup} finds the scheduler and the group that it names.
 */
@NullMarked
package io.fiberboot.internal.declaration;

import org.jspecify.annotations.NullMarked;
