/**
 * Carries a caller's context to the fibers that it starts. Not for applications.
 *
 * <p>{@code CallerContext} captures it. A {@code CopiedLocal} is a part that the caller may change afterwards, such as the
 * {@code SecurityLocals}. {@code AgentContext} lets a tracing agent add its own.
 */
@NullMarked
package io.fiberboot.internal.context;

import org.jspecify.annotations.NullMarked;
