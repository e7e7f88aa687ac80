/**
 * Scheduler instances: a policy, a counted lifetime and groups that limit admission.
 *
 * <ul>
 *   <li>Lifetime: a {@code Scheduler} is made from a {@code SchedulerPolicy}, and ends when its {@code ReferenceCount} does.
 *   <li>Which is meant: {@code CurrentScheduler} reads the caller's {@code AttachStack}, or else takes the {@code DefaultScheduler}.
 *   <li>Admission: a {@code ScheduleGroup} with {@code GroupLimits} has each call wait at its {@code GroupGate} with a
 *       {@code GroupTicket}, and new fibers come there through {@code GroupAdmission}. The {@code DeadlockDetector} looks for a cycle in their {@code WaitGraph}.
 * </ul>
 */
@NullMarked
package io.fiberboot.scheduler;

import org.jspecify.annotations.NullMarked;
