package io.fiberboot.internal.concurrent;

import org.jspecify.annotations.Nullable;

/**
 * Holds work back until it may start. Any thread calls these methods, and they must not block. Each item that
 * {@link #reserve} takes gets exactly one {@link #leave}, which may come before its {@link #offer}.
 *
 * @param <T> the items of work
 */
public interface Admission<T> {
    /** Names the group in messages and meters. */
    String name();

    /**
     * Keeps a place for a new item.
     *
     * @param required whether the item is part of work that has been accepted, and so must not be refused
     * @throws java.util.concurrent.RejectedExecutionException if there is no place
     */
    void reserve(T item, boolean required);

    /** Returns true if the item may start now. Otherwise it waits until a {@link #leave} returns it. */
    boolean offer(T item);

    /** Says that the priority of an item that may be waiting has changed. */
    void changed(T item);

    /** Says that an item has ended or is withdrawn, and returns the waiting one that may start in its place. */
    @Nullable
    T leave(T item);
}
