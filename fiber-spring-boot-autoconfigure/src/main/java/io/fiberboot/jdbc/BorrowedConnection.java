package io.fiberboot.jdbc;

import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.fiber.ThisFiber.Computation;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A connection between {@code getConnection} and {@code close}, and the rules for a fiber that uses it. No call into the
 * driver is interrupted. Once cancelled, the fiber can start no statement, read no row and commit nothing, but it can
 * roll back and close. The pool gets the connection back in a state in which the next caller notices nothing.
 */
final class BorrowedConnection {
    /** A call of the driver's own method. */
    interface Call extends Computation<@Nullable Object, Throwable> {}

    final Connection pooled;
    final Claim claim;

    private final ConnectionSource source;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile boolean distrusted;

    // Like the connection itself, these are used by one thread at a time.
    private boolean hasExecuted;
    private boolean mayHaveUncommittedWork;
    private boolean unwrapped;

    BorrowedConnection(ConnectionSource source, Claim claim, Connection pooled) {
        this.source = source;
        this.claim = claim;
        this.pooled = pooled;
    }

    static boolean isOnFiber() {
        return ThisFiber.current().isPresent();
    }

    /** Has the pool replace this connection when it comes back. */
    void distrust() {
        distrusted = true;
    }

    /** Makes a call that may do I/O, and that a cancelled fiber may make too. */
    <T extends @Nullable Object, E extends Throwable> T guard(Computation<T, E> call) throws E {
        if (!isOnFiber()) {
            return call.call();
        }
        DriverCall driverCall = new DriverCall(this, null);
        return driverCall.<T, E>run(() -> {
            if (ThisFiber.isCancelled()) {
                driverCall.stopInBackground();
            }
            return call.call();
        });
    }

    /** Hands out an object of the driver's, through which work may be done unseen from then on. */
    @Nullable
    Object unwrap(Call call) throws Throwable {
        unwrapped = true;
        return guard(call);
    }

    /** Runs a statement. */
    @Nullable
    Object execute(@Nullable Statement statement, Call call) throws Throwable {
        claim.executing = true;
        try {
            return fetch(statement, () -> {
                hasExecuted = true;
                mayHaveUncommittedWork = true;
                return call.call();
            });
        } catch (CancellationException refused) {
            // This may have been the statement that frees a session's lock or resets its role, which no rollback does.
            if (hasExecuted && isAutoCommitting()) {
                distrust();
            }
            throw refused;
        } finally {
            claim.executing = false;
            claim.markUsed();
        }
    }

    /** Reads on in a statement's results, which the server may still be computing. */
    @Nullable
    Object fetch(@Nullable Statement statement, Call call) throws Throwable {
        claim.markUsed();
        if (!isOnFiber()) {
            return call.call();
        }
        return new DriverCall(this, statement).<@Nullable Object, Throwable>run(() -> {
            Stoppable.refuseIfCancelled();
            return call.call();
        });
    }

    /** Commits, unless the fiber is cancelled first. A cancellation that comes meanwhile waits. */
    void commit(Call call) throws Throwable {
        boolean begun;
        try {
            begun = ThisFiber.beginCommit();
        } catch (CancellationException cancelled) {
            rollBackQuietly();
            throw cancelled;
        }
        try {
            guard(call);
            mayHaveUncommittedWork = false;
        } finally {
            if (begun) {
                ThisFiber.endCommit();
            }
        }
    }

    void rollBack(Call call) throws Throwable {
        guard(call);
        mayHaveUncommittedWork = false;
    }

    /** Switching auto-commit on commits the open transaction. */
    void switchOnAutoCommit(Call call) throws Throwable {
        if (!(mayHaveUncommittedWork || unwrapped) || !isOnFiber() || isAutoCommitting()) {
            guard(call);
            mayHaveUncommittedWork = false;
            return;
        }
        boolean losesWork = mayHaveUncommittedWork;
        try {
            commit(call);
        } catch (CancellationException rolledBack) {
            if (!distrusted) {
                guard(call);
            }
            if (losesWork) {
                throw rolledBack;
            }
        }
    }

    void close() throws SQLException {
        if (!closed.compareAndSet(false, true)) {
            return;
        }
        try {
            this.<Boolean, SQLException>guard(() -> {
                if (ThisFiber.isCancelled() && !distrusted) {
                    tidyAfterCancellation();
                }
                if (distrusted) {
                    source.discard(pooled);
                } else {
                    pooled.close();
                }
                return true;
            });
        } finally {
            source.release(claim);
        }
    }

    /** Some pools and drivers commit what is left open. And I/O on an unwrapped object may have met the interrupt. */
    private void tidyAfterCancellation() {
        rollBackQuietly();
        try {
            if (!pooled.isClosed() && !pooled.isValid((int) Stoppable.PATIENCE.toSeconds())) {
                distrust();
            }
        } catch (SQLException broken) {
            distrust();
        }
    }

    private void rollBackQuietly() {
        try {
            if (!isAutoCommitting()) {
                this.<Boolean, SQLException>guard(() -> {
                    pooled.rollback();
                    return true;
                });
            }
            mayHaveUncommittedWork = false;
        } catch (SQLException broken) {
            distrust();
        }
    }

    /** Returns true for a broken connection too, as that has no transaction to care for. */
    private boolean isAutoCommitting() {
        try {
            return this.<Boolean, SQLException>guard(pooled::getAutoCommit);
        } catch (SQLException broken) {
            return true;
        }
    }
}
