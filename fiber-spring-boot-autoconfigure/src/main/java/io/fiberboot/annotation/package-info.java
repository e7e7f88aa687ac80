/**
 * Turns a call of a {@link io.fiberboot.annotation.FiberAsync} method into a fiber, and gives other calls a priority.
 *
 * <ul>
 *   <li>At start-up, a {@code Declaration} finds the annotation, and checks it with {@code Subclassing} and
 *       {@code LifecycleMethods}. {@code AdviceChain} puts each proxy's advice in order.
 *   <li>{@code FiberAsyncAspect} hands a call to its {@code FiberMethod}, which picks a {@code Route} and a priority.
 *       A {@code FiberCall} is the fiber's body. {@code ScheduledRuns} keeps scheduled calls apart.
 *   <li>{@code FiberPriorityAspect} hands a {@link io.fiberboot.annotation.FiberPriority} call to its
 *       {@code PriorityMethod}, which stays on the caller. Both kinds of method get their {@code PriorityAndTenant} from
 *       the annotation or an {@code ArgumentExpression}.
 *   <li>{@code CallGuard} stands behind other advice. It stops a cancelled call, and has {@code Continuations} bring
 *       one back from a foreign thread. {@code RetryStop} ends the retries of any bean on a cancelled fiber.
 *   <li>{@code CommitSeal} decides between a cancellation and the method's own commit, and {@code CommitGuard} any
 *       other, with {@code QuietRollback}. {@code CommitGate} holds a call until its caller has committed.
 * </ul>
 */
@NullMarked
package io.fiberboot.annotation;

import org.jspecify.annotations.NullMarked;
