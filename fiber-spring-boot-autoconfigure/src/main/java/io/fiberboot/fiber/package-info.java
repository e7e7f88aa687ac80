/**
 * Runs fibers on carrier threads, in the order that an {@link io.fiberboot.fiber.Algorithm} picks.
 *
 * <ul>
 *   <li>For applications: {@code FiberManager}, {@code FiberBuilder}, {@code Fiber} and {@code ThisFiber}.
 *   <li>For algorithms: {@code Algorithm}, {@code Ranking}, {@code FiberContext}, {@code FiberProperties} and the two queues.
 * </ul>
 */
@NullMarked
package io.fiberboot.fiber;

import org.jspecify.annotations.NullMarked;
