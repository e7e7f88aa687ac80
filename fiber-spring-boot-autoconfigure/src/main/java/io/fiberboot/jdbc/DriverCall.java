package io.fiberboot.jdbc;

import io.fiberboot.fiber.ThisFiber.Action;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** A call into the driver. If it runs a statement, the server is asked to cancel that; any call can be aborted. */
final class DriverCall extends Stoppable {
    private static final Log log = LogFactory.getLog(DriverCall.class);

    /** The SQL states of a cancelled statement: in PostgreSQL, H2 and Db2, in MySQL, in SQL Server, and in Oracle. */
    private static final Set<String> CANCELLED = Set.of("57014", "70100", "HY008", "72000");

    private final BorrowedConnection borrowed;
    private final @Nullable Statement statement;
    private final boolean closes;
    private volatile boolean asked;

    DriverCall(BorrowedConnection borrowed, @Nullable Statement statement) {
        this(borrowed, statement, false);
    }

    private DriverCall(BorrowedConnection borrowed, @Nullable Statement statement, boolean closes) {
        this.borrowed = borrowed;
        this.statement = statement;
        this.closes = closes;
    }

    /** Closes a statement or a result of it. If the fiber is cancelled, the rows that are still to come are too. */
    static void close(BorrowedConnection borrowed, @Nullable Statement statement, Action<SQLException> close)
            throws SQLException {
        DriverCall call = new DriverCall(borrowed, statement, true);
        call.beginAnyway();
        try {
            call.<Boolean, SQLException>endAfter(() -> {
                close.run();
                return true;
            });
        } catch (SQLException failure) {
            if (!call.asked || !isCancellation(failure)) {
                throw failure;
            }
        }
    }

    @Override
    void ask(boolean again) {
        try {
            if (statement != null && (!closes || borrowed.vendor().drainsOnClose())) {
                asked = true;
                borrowed.markStopped();
                borrowed.vendor().cancel(borrowed.pooled, statement, again);
            }
        } catch (SQLException | ReflectiveOperationException | RuntimeException failure) {
            log.debug("A statement could not be cancelled", failure);
        }
    }

    @Override
    void force() {
        // SQLite has no abort, and no request that could still be on its way.
        if (borrowed.vendor() != Vendor.SQLITE) {
            borrowed.distrust();
        }
        String late = "The database did not end the call of a cancelled fiber within " + PATIENCE.toSeconds() + " s";
        try {
            log.warn(late
                    + (abort()
                            ? ", so its connection was aborted. The server may still be running the statement."
                            : ". Its driver does not abort connections, so the call goes on."));
        } catch (SQLException | RuntimeException failure) {
            log.warn(late + ". Its connection could not be aborted, so the call goes on.", failure);
        }
    }

    /** Returns whether it had an effect. Only the driver's own connection knows, and not the pool's. */
    private boolean abort() throws SQLException {
        Connection pooled = borrowed.pooled;
        Connection own = pooled.isWrapperFor(Connection.class) ? pooled.unwrap(Connection.class) : pooled;
        pooled.abort(Runnable::run);
        return own.isClosed();
    }

    @Override
    void afterStop(@Nullable Throwable failure) {
        // H2 for one keeps a request that came too late, and applies it to the next run of the same SQL.
        if (asked && !isCancellation(failure) && !borrowed.vendor().dropsLateCancel()) {
            borrowed.distrust();
        }
    }

    private static boolean isCancellation(@Nullable Throwable failure) {
        return failure instanceof CancellationException
                || (failure instanceof SQLException thrown && CANCELLED.contains(String.valueOf(thrown.getSQLState())));
    }
}
