package io.fiberboot.observe;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.jdbc.ConnectionListener;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.ObservationView;

/**
 * Adds each wait for a connection to the observation of the {@code @FiberAsync} call that waited.
 *
 * @hidden
 */
public final class ConnectionWaits implements ConnectionListener {
    private final ObservationRegistry registry;

    /** Creates a listener that looks for the calls in a registry. */
    public ConnectionWaits(ObservationRegistry registry) {
        this.registry = registry;
    }

    @Override
    public void waited(String dataSource, int priority, long nanos) {
        Fiber<?> fiber = ThisFiber.current().orElse(null);
        ObservationView observation = fiber == null ? null : registry.getCurrentObservation();
        for (; observation != null; observation = observation.getContextView().getParentObservation()) {
            if (observation.getContextView() instanceof FiberCallContext call) {
                // A fiber that the call has spawned inherits its observation, but waits on its own account.
                if (call.fiber().orElse(null) == fiber) {
                    call.waitedForConnection(nanos);
                }
                return;
            }
        }
    }
}
