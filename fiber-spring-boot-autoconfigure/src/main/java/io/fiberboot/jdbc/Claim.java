package io.fiberboot.jdbc;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.ContextType;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.concurrent.Tenant;
import java.sql.Connection;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** One caller's request for a connection, and then its hold on it. The gate's lock guards the plain fields. */
final class Claim {
    /** What decides which connections a claim may take. Among equal priorities the earlier kind goes first. */
    enum Kind {
        /** Its caller holds a connection already, or a holder waits for it. */
        NESTED,
        /** A priority above zero, or a thread at zero, whose wait is limited. */
        FOREGROUND,
        /** A fiber at zero. */
        DEFAULT,
        /** A priority below zero. */
        BACKGROUND
    }

    enum State {
        NEW,
        WAITING,
        GRANTED,
        REFUSED,
        ENDED
    }

    final Thread thread;
    final @Nullable FiberContext context;
    final boolean isFiber;
    final long askedAt;
    final @Nullable Tenant tenant;

    volatile State state = State.NEW;

    /** The pool's connection, once the pool has handed it out. */
    volatile @Nullable Connection connection;

    /** Set by the holder while a statement runs. */
    volatile boolean executing;

    /** Set by the holder at each statement and row, and cleared by the gate when it has noted the time. */
    volatile boolean used;

    /** How long the caller has waited for its connection, if that has been measured. Only the caller uses it. */
    long waited = -1;

    Kind kind = Kind.FOREGROUND;
    int priority;

    /** How many connections stay held until this claim is served, by its caller or by those who wait for it. */
    int depth;

    long ticket;
    long usedAt;

    /** The position among the granted claims. */
    int index;

    /** Whether the holder has the gate's donor of priority. */
    boolean inherits;

    /** Whether this no longer counts as the one connection that background work always gets. */
    boolean stuck;

    ConnectionGate.@Nullable Refusal refusal;

    /** Made only for a claim that waits. */
    private @Nullable CountDownLatch decided;

    Claim(Thread thread, @Nullable FiberContext context, long now) {
        this.thread = thread;
        this.context = context;
        this.isFiber = context != null && context.is(ContextType.WORKER);
        this.askedAt = now;
        this.tenant = context == null ? null : context.tenant();
    }

    /** Reads the caller's priority, and derives the kind from it. */
    void classify() {
        priority = presentPriority();
        if (depth > 0) {
            kind = Kind.NESTED;
        } else if (priority < 0) {
            kind = Kind.BACKGROUND;
        } else {
            kind = priority == 0 && isFiber ? Kind.DEFAULT : Kind.FOREGROUND;
        }
    }

    int presentPriority() {
        if (context == null) {
            return 0;
        }
        // What a holder inherits comes from the waiters. If it counted here, it would outlast the waiter that lent it.
        return depth > 0
                ? context.properties().getPriority()
                : context.properties().getEffectivePriority();
    }

    void beginWait() {
        if (decided == null) {
            decided = new CountDownLatch(1);
        }
    }

    /** Returns what opens when a claim that has had to wait is granted or refused. */
    CountDownLatch decided() {
        return requireNonNull(decided);
    }

    void markUsed() {
        if (!used) {
            used = true;
        }
    }
}
