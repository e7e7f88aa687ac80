/**
 * Fits fibers to Spring's transactions. Not for applications.
 *
 * <ul>
 *   <li>{@code AfterCommitSignal} holds an {@code afterCommit} call until its caller has committed.
 *   <li>{@code CancellationVeto} listens to each transaction manager, and lets no cancelled fiber begin or commit.
 *       {@code QuietRollback} spares the log the commits that it would refuse.
 *   <li>{@code SealingInterceptor} makes the commit of a method's own transaction final: the call can then no longer be
 *       cancelled.
 *   <li>{@code Transactions} tells which kinds a context has. The module is optional, so ask it before using the others.
 * </ul>
 */
@NullMarked
package io.fiberboot.internal.transaction;

import org.jspecify.annotations.NullMarked;
