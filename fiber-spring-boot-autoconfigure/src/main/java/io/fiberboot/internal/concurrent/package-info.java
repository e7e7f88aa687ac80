/**
 * Structures that know nothing of fibers. Not for applications.
 *
 * <ul>
 *   <li>Passing work between threads: {@code Inbox}, {@code IdleCarriers}, {@code Parker}, {@code BasicSpinLock}.
 *   <li>Time: {@code Deadlines}, {@code Timers} and their {@code Alarm}s, {@code IndexedHeap}, {@code BusyTime}.
 *   <li>Accepted work: {@code WorkCounts}, {@code LiveSet}, {@code ExtraPlaces}, and the {@code Supervisor} that runs while
 *       there is any.
 *   <li>Whose work it is: {@code CallAttributes}, {@code Tenant}, {@code TenantWeights} and {@code FairShares}.
 * </ul>
 */
@NullMarked
package io.fiberboot.internal.concurrent;

import org.jspecify.annotations.NullMarked;
