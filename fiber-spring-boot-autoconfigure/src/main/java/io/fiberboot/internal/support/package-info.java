/**
 * What the Spring packages share. Not for applications.
 *
 * <p>{@code Spelling} reads names and durations as people type them. {@code Priorities} reads a priority. A
 * {@code Permit} lets running code into a group. {@code Drain} lets the schedulers of a context
 * finish together.
 */
@NullMarked
package io.fiberboot.internal.support;

import org.jspecify.annotations.NullMarked;
