/**
 * What the Spring packages share. Not for applications.
 *
 * <p>{@code Spelling} reads names and durations as people type them. {@code Priorities} reads a priority.
 * {@code RequestThreads} knows who is working on a web request. {@code Drain} lets the schedulers of a context
 * finish together.
 *
 * <p>A {@code FiberSetupException} stops start-up, and an {@code InvalidNameException} fails a call. {@code Advisors} adds
 * advice to a finished proxy.
 */
@NullMarked
package io.fiberboot.internal.support;

import org.jspecify.annotations.NullMarked;
