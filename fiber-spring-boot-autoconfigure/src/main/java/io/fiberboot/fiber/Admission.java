package io.fiberboot.fiber;

import org.jspecify.annotations.Nullable;

/**
 * Holds fibers back until they may start. Any thread calls these methods, and they must not block. Each fiber that
 * {@link #reserve} takes gets exactly one {@link #leave}, which may come before its {@link #offer}.
 */
public interface Admission {

    /** Names the group in messages and meters. */
    String name();

    /**
     * Keeps a place for a new fiber.
     *
     * @throws FiberRejectedException if there is none
     */
    void reserve(FiberContext fiber);

    /** Returns true if the fiber may start now. Otherwise it waits until a {@link #leave} returns it. */
    boolean offer(FiberContext fiber);

    /** Says that the properties of a fiber that may be waiting have changed. */
    void changed(FiberContext fiber);

    /** Says that a fiber has ended or is withdrawn, and returns the waiting fiber that may start in its place. */
    @Nullable
    FiberContext leave(FiberContext fiber);
}
