package io.fiberboot.internal.web;

import io.fiberboot.internal.aop.PriorityMethod;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * When the work of a route's requests is cancelled.
 *
 * @param timeout counts from a request's arrival, or is null for none
 * @param onDisconnect whether it is cancelled when its caller leaves or runs out of time
 */
public record Cutoff(@Nullable Duration timeout, boolean onDisconnect) {
    static final Cutoff NEVER = new Cutoff(null, false);

    /** Returns this with whatever a handler's annotation says in its place. */
    Cutoff with(PriorityMethod handler) {
        return new Cutoff(
                handler.timeout() != null ? handler.timeout() : timeout, onDisconnect || handler.cancelOnDisconnect());
    }

    boolean mayCancel() {
        return timeout != null || onDisconnect;
    }
}
