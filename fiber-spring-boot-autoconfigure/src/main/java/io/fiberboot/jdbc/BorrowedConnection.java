package io.fiberboot.jdbc;

import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.fiber.ThisFiber.Action;
import io.fiberboot.fiber.ThisFiber.Computation;
import io.fiberboot.internal.carrier.Caller;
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

    record Commit(boolean holdsCancellationOff, @Nullable DriverCall call) {}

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

    /** Says that the caller has an object of the driver's, through which it may work unseen. */
    void markUnwrapped() {
        unwrapped = true;
    }

    // One call into the driver. It is null on a plain thread.

    /** Begins a call that may do I/O, and that a cancelled fiber may make too. */
    @Nullable
    DriverCall beginGuarded() {
        if (!isOnFiber()) {
            return null;
        }
        DriverCall call = new DriverCall(this, null);
        call.beginAnyway();
        return call;
    }

    @Nullable
    DriverCall beginFetch(@Nullable Statement statement) {
        claim.markUsed();
        if (!isOnFiber()) {
            return null;
        }
        DriverCall call = new DriverCall(this, statement);
        call.beginUnlessCancelled();
        return call;
    }

    static void end(@Nullable DriverCall call, @Nullable Throwable failure) {
        if (call != null) {
            call.end(failure);
        }
    }

    @Nullable
    DriverCall beginStatement(@Nullable Statement statement) {
        DriverCall call;
        try {
            call = beginFetch(statement);
        } catch (CancellationException refused) {
            endStatement(null, refused);
            throw refused;
        }
        claim.executing = true;
        hasExecuted = true;
        mayHaveUncommittedWork = true;
        return call;
    }

    void endStatement(@Nullable DriverCall call, @Nullable Throwable failure) {
        claim.markUsed();
        claim.executing = false;
        end(call, failure);
        // This may have been the statement that frees a session's lock or resets its role, which no rollback does.
        if (failure instanceof CancellationException && hasExecuted && guard(this::isAutoCommitting)) {
            distrust();
        }
    }

    <T extends @Nullable Object, E extends Throwable> T guard(Computation<T, E> work) throws E {
        DriverCall call = beginGuarded();
        return call == null ? work.call() : call.endAfter(work);
    }

    private void runGuarded(Action<SQLException> work) throws SQLException {
        this.<Boolean, SQLException>guard(() -> {
            work.run();
            return true;
        });
    }

    // The end of a transaction.

    /** Begins a commit, unless the fiber is cancelled first. A cancellation that comes meanwhile waits. */
    Commit beginCommit() throws SQLException {
        boolean holdsOff;
        try {
            holdsOff = Caller.beginCommit();
        } catch (CancellationException cancelled) {
            runGuarded(this::rollBackQuietly);
            throw cancelled;
        }
        try {
            return new Commit(holdsOff, beginGuarded());
        } catch (RuntimeException | Error failure) {
            if (holdsOff) {
                Caller.endCommit();
            }
            throw failure;
        }
    }

    void endCommit(Commit commit, @Nullable Throwable failure) {
        mayHaveUncommittedWork &= failure != null;
        try {
            end(commit.call, failure);
        } finally {
            if (commit.holdsCancellationOff) {
                Caller.endCommit();
            }
        }
    }

    private void commitBy(Action<SQLException> work) throws SQLException {
        Commit commit = beginCommit();
        try {
            work.run();
        } catch (Throwable failure) {
            endCommit(commit, failure);
            throw failure;
        }
        endCommit(commit, null);
    }

    void rollBack() throws SQLException {
        runGuarded(pooled::rollback);
        mayHaveUncommittedWork = false;
    }

    /** Switching auto-commit on commits the open transaction. */
    void setAutoCommit(boolean on) throws SQLException {
        Action<SQLException> change = () -> pooled.setAutoCommit(on);
        if (!on || !(mayHaveUncommittedWork || unwrapped) || !isOnFiber() || guard(this::isAutoCommitting)) {
            runGuarded(change);
            mayHaveUncommittedWork &= !on;
            return;
        }
        boolean losesWork = mayHaveUncommittedWork;
        try {
            commitBy(change);
        } catch (CancellationException rolledBack) {
            if (!distrusted) {
                runGuarded(change);
            }
            if (losesWork) {
                throw rolledBack;
            }
        }
    }

    void close() throws SQLException {
        if (closed.compareAndSet(false, true)) {
            try {
                runGuarded(this::giveBack);
            } finally {
                source.release(claim);
            }
        }
    }

    // Each of the rest runs inside a guard.

    private void giveBack() throws SQLException {
        if (ThisFiber.isCancelled() && !distrusted) {
            tidyAfterCancellation();
        }
        if (distrusted) {
            source.discard(pooled);
        } else {
            pooled.close();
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
                pooled.rollback();
            }
            mayHaveUncommittedWork = false;
        } catch (SQLException broken) {
            distrust();
        }
    }

    /** Returns true for a broken connection too, as that has no transaction to care for. */
    private boolean isAutoCommitting() {
        try {
            return pooled.getAutoCommit();
        } catch (SQLException broken) {
            return true;
        }
    }
}
