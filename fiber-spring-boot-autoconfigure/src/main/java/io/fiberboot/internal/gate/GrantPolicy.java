package io.fiberboot.internal.gate;

import java.util.List;

/**
 * What a resource tells its {@link Gate}. The methods are called under the gate's lock, and must not block.
 *
 * @param <T> the resource's tickets
 */
public interface GrantPolicy<T extends Ticket> {
    /** Returns how many may hold the resource at once. */
    int permits();

    /** Tells whether a ticket may have a permit that is free. If none of a priority may, no lower one is asked. */
    default boolean mayGrant(T ticket, List<T> holders) {
        return true;
    }

    /** Returns how many permits stay held until a new ticket is granted, because its own caller has them. */
    default int depthOf(T ticket, List<T> holders) {
        return 0;
    }

    /** Hears that a ticket has joined the holders. */
    default void granted(T ticket, List<T> holders, long now) {}

    default void returned(T ticket, long now) {}
}
