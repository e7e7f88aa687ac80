package io.fiberboot.jdbc;

import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.fiber.ThisFiber.Action;
import io.fiberboot.fiber.ThisFiber.Computation;
import io.fiberboot.internal.carrier.Caller;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Deque;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedDeque;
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

    /** The newest first. Their results may stand in the way of a rollback. */
    final Deque<JdbcProxy> openStatements = new ConcurrentLinkedDeque<>();

    private final ConnectionSource source;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile boolean distrusted;
    private volatile boolean stopped;
    private volatile @Nullable Vendor vendor;

    // Like the connection itself, these are used by one thread at a time.
    private boolean hasExecuted;
    private boolean mayHaveUncommittedWork;
    private boolean unwrapped;
    private boolean mayHoldSessionState;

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

    /** Says that the database has been asked to stop a statement. */
    void markStopped() {
        stopped = true;
    }

    /** Only a cancellation needs to know. */
    Vendor vendor() {
        Vendor known = vendor;
        if (known == null) {
            known = Vendor.of(pooled);
            vendor = known;
        }
        return known;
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
            mayHoldSessionState = true;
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
            holdsOff = Caller.beginCommit(false);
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
        runGuarded(this::rollBackInDriver);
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
        if ((ThisFiber.isCancelled() || mayHoldSessionState) && !distrusted) {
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
            if (!pooled.isClosed() && !isFitForReuse()) {
                distrust();
            }
        } catch (SQLException broken) {
            distrust();
        }
    }

    private boolean isFitForReuse() throws SQLException {
        closeResults();
        if (mayHoldSessionState && !(isAutoCommitting() && vendor().resetSession(pooled))) {
            return false;
        }
        return pooled.isValid((int) Stoppable.PATIENCE.toSeconds());
    }

    private void rollBackInDriver() throws SQLException {
        if (stopped || ThisFiber.isCancelled()) {
            closeResults();
            vendor().rollBack(pooled);
        } else {
            pooled.rollback();
        }
    }

    private void closeResults() throws SQLException {
        for (JdbcProxy open : openStatements) {
            Statement statement = (Statement) open.target;
            DriverCall.close(this, statement, () -> vendor().closeResults(statement));
        }
    }

    private void rollBackQuietly() {
        try {
            if (!isAutoCommitting()) {
                rollBackInDriver();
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
