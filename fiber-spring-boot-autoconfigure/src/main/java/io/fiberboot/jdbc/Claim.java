package io.fiberboot.jdbc;

import io.fiberboot.fiber.ContextType;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.gate.Ticket;
import io.fiberboot.internal.support.RequestThreads;
import java.sql.Connection;
import org.jspecify.annotations.Nullable;

/** One caller's ticket for a connection, and then its hold on it. */
final class Claim extends Ticket {
    final Thread thread;
    final boolean isFiber;
    final boolean isRequest;
    final long askedAt;

    /** The pool's connection, once the pool has handed it out. */
    volatile @Nullable Connection connection;
    /** Set by the holder while a statement runs. */
    volatile boolean executing;
    /** What the holders were doing when the claim was refused. */
    volatile String holdersAtRefusal = "";

    /** How long the caller has waited for its connection, if that has been measured. Only the caller uses it. */
    long waited = -1;

    /** Set by the holder at each statement and row, which spares it a look at the clock. */
    private volatile boolean used = true;

    private volatile long usedAt;

    Claim(Thread thread, @Nullable FiberContext context, long now) {
        super(context, true);
        this.thread = thread;
        this.isFiber = context != null && context.is(ContextType.WORKER);
        this.isRequest = RequestThreads.all().contains(thread);
        this.askedAt = now;
    }

    /** Tells whether the caller is an accepted call, which would be lost if it gave up on a pool that is merely busy. */
    boolean isPatient() {
        return isFiber && !isRequest;
    }

    void markUsed() {
        if (!used) {
            used = true;
        }
    }

    /** Puts a time to the holder's latest use. */
    void noteUse(long now) {
        if (used || connection == null) {
            usedAt = now;
            used = false;
        }
    }

    /** Tells whether the holder has for so long run no statement and read no row. */
    boolean isIdleFor(long nanos, long now) {
        return !executing && !used && now - usedAt >= nanos;
    }
}
