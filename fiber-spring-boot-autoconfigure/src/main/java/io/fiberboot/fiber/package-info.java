/**
 * Runs fibers on carrier threads, in the order that an {@link io.fiberboot.fiber.Algorithm} picks.
 *
 * <ul>
 *   <li>For applications: {@code FiberManager}, {@code FiberBuilder}, {@code Fiber} and {@code ThisFiber}.
 *   <li>For algorithms: {@code Algorithm}, {@code Ranking}, {@code FiberContext}, {@code FiberProperties} and the two queues.
 *   <li>A fiber's result: {@code Submissions} accepts a {@code SpawnedFiber}, and its {@code CompletionState} decides how it ends.
 *       {@code Joins}, {@code JoinInheritance} and {@code Chains} follow the waits between {@code FiberAwareFuture}s.
 *   <li>A fiber's turns: its {@code VirtualThreadContext} is a {@code ScheduledContext}, which a {@code CarrierLoop} runs for one
 *       {@code Carrier} of the manager's {@code CarrierGroup}.
 *   <li>Turns that do not end: {@code Overtakings} and {@code CarrierSupervision} ask a carrier's {@code TakeoverWatch} to give it
 *       to one of the {@code SpareThreads}.
 * </ul>
 */
@NullMarked
package io.fiberboot.fiber;

import org.jspecify.annotations.NullMarked;
