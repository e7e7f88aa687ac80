/**
 * The advice behind the two annotations. Not for applications.
 *
 * <ul>
 *   <li>At start-up, {@code FiberAsyncPostProcessor} checks each annotated method, and {@code AdviceChain} puts each
 *       proxy's advice in order.
 *   <li>{@code FiberAsyncAspect} hands a call to its {@code FiberMethod}, which picks a {@code Destination} and a priority.
 *       A {@code FiberCall} is the fiber's body. {@code ScheduledRuns} keeps scheduled calls apart.
 *   <li>{@code FiberPriorityAspect} hands a call to its {@code PriorityMethod}, which stays on the caller. Both kinds of
 *       method get their {@code PriorityAndTenant} from the annotation or an {@code ArgumentExpression}.
 *       {@code AsyncResults} keeps the permit for a future, and a {@code PriorityScope} for a whole request.
 *   <li>{@code CallGuard} stands behind other advice. It stops a cancelled call, and has {@code Continuations} bring
 *       one back from a foreign thread. {@code RetryStop} ends the retries of any bean on a cancelled fiber.
 * </ul>
 */
@NullMarked
package io.fiberboot.internal.aop;

import org.jspecify.annotations.NullMarked;
