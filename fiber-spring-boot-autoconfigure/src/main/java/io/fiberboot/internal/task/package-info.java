/**
 * A fiber's result, its cancellation and the waits for it. Not for applications.
 *
 * <ul>
 *   <li>A {@code SpawnedFiber} runs a body, and its {@code CompletionState} decides how it ends. It knows its thread only as
 *       a {@code Runner}, its manager as a {@code Ledger} and its group as an {@code Admission}.
 *   <li>{@code Joins}, {@code JoinInheritance} and {@code Chains} follow the waits between {@code FiberAwareFuture}s.
 *   <li>Every fiber and thread has a {@code RuntimeContext} with its attributes. An {@code AttributeScope} replaces them
 *       for one call.
 * </ul>
 */
@NullMarked
package io.fiberboot.internal.task;

import org.jspecify.annotations.NullMarked;
