/**
 * Shows what the schedulers do.
 *
 * <ul>
 *   <li>Observations: {@code FiberCallObserver} makes one of each call. An application names and tags them with a
 *       {@link io.fiberboot.observe.FiberCallConvention}, which reads a {@link io.fiberboot.observe.FiberCallContext}.
 *   <li>Meters: {@code FiberMeters} publishes the {@code SchedulerMeters} of each scheduler, and
 *       {@code ConnectionMeters} those of each pool and {@code RequestMeters} those of the web server.
 * {@code ConnectionWaits} adds the wait for a connection to a trace.
 *   <li>Flight Recorder events: {@code FiberEvents}.
 *   <li>The actuator endpoint: {@code FibersEndpoint}, which answers with descriptors and makes a {@code LimitChange}.
 * </ul>
 */
@NullMarked
package io.fiberboot.observe;

import org.jspecify.annotations.NullMarked;
