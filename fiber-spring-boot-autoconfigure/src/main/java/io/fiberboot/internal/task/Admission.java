package io.fiberboot.internal.task;

import io.fiberboot.fiber.FiberContext;
import org.jspecify.annotations.Nullable;

/**
 * Holds work back until it may start. Any thread calls these methods, and they must not block. Each fiber that
 * {@link #reserve} takes gets exactly one {@link #leave}, which may come before its {@link #offer}.
 */
public interface Admission {
    /** Names the group in messages and meters. */
    String name();

    /**
     * Keeps a place for a new fiber.
     *
     * @param required whether the fiber is part of work that has been accepted, and so must not be refused
     * @throws java.util.concurrent.RejectedExecutionException if there is no place
     */
    void reserve(FiberContext fiber, boolean required);

    /** Returns true if the fiber may start now. Otherwise it waits until a {@link #leave} returns it. */
    boolean offer(FiberContext fiber);

    /** Says that the priority of a fiber that may be waiting has changed. */
    void changed(FiberContext fiber);

    /** Says that a fiber has ended or is withdrawn, and returns the waiting one that may start in its place. */
    @Nullable
    FiberContext leave(FiberContext fiber);
}
