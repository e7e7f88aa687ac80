/** Shows what the schedulers do: meters, observations, Flight Recorder events and an actuator endpoint. */
@NullMarked
package io.fiberboot.observe;

import org.jspecify.annotations.NullMarked;
