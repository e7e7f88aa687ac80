package io.fiberboot.internal.http;

import org.jspecify.annotations.Nullable;

/**
 * Hears, on the caller's thread, what happens in front of the pools. A host is known by the pattern that makes it a peer,
 * or by null if it is none, so there are only a few.
 */
public interface PoolListener {
    /** Says that a caller has begun to wait for its turn, with 1, or has ceased to, with -1. */
    void waiting(@Nullable HostPattern peer, int change);

    /** Says how long a caller took to get a connection from the pool, or to fail. */
    void waited(@Nullable HostPattern peer, int priority, long nanos);

    /** Says that a caller has got no connection in time. */
    void timedOut(@Nullable HostPattern peer);
}
