/**
 * The threads that run turns. Not for applications.
 *
 * <ul>
 *   <li>What upper packages call: {@code RuntimeManager} with its {@code ManagerSettings} and {@code WorkControl},
 *       {@code Spawner}, and {@code Caller} for the running fiber or thread.
 *   <li>A fiber's turns: {@code Submissions} accepts it. Its {@code VirtualThreadContext} is a {@code ScheduledContext},
 *       which a {@code CarrierLoop} runs for one {@code Carrier} of the manager's {@code CarrierGroup}.
 *   <li>Turns that do not end: {@code Overtakings} and {@code CarrierSupervision} ask a carrier's {@code TakeoverWatch} to
 *       give it to one of the {@code SpareThreads}.
 * </ul>
 */
@NullMarked
package io.fiberboot.internal.carrier;

import org.jspecify.annotations.NullMarked;
