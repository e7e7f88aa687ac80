package io.fiberboot.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** A call into the driver. If it runs a statement, the server is asked to cancel that; any call can be aborted. */
final class DriverCall extends Stoppable {
    private static final Log log = LogFactory.getLog(DriverCall.class);
    private static final String POSTGRES = "org.postgresql.PGConnection";

    /** The SQL states of a cancelled statement: in PostgreSQL, H2 and Db2, in MySQL, in SQL Server, and in Oracle. */
    private static final Set<String> CANCELLED = Set.of("57014", "70100", "HY008", "72000");

    private final BorrowedConnection borrowed;
    private final @Nullable Statement statement;
    private volatile boolean asked;

    DriverCall(BorrowedConnection borrowed, @Nullable Statement statement) {
        this.borrowed = borrowed;
        this.statement = statement;
    }

    @Override
    void ask(boolean again) {
        if (statement == null) {
            return;
        }
        asked = true;
        try {
            statement.cancel();
            if (again) {
                cancelInPostgres(borrowed.pooled);
            }
        } catch (SQLException | ReflectiveOperationException | RuntimeException failure) {
            log.debug("A statement could not be cancelled", failure);
        }
    }

    /** That driver's {@code Statement.cancel} works once for each execution, and not at all while a cursor is read. */
    private static void cancelInPostgres(Connection connection) throws SQLException, ReflectiveOperationException {
        if (ClassUtils.isPresent(POSTGRES, null)) {
            Class<?> type = ClassUtils.forName(POSTGRES, null);
            if (connection.isWrapperFor(type)) {
                type.getMethod("cancelQuery").invoke(connection.unwrap(type));
            }
        }
    }

    @Override
    void force() {
        borrowed.distrust();
        try {
            borrowed.pooled.abort(Runnable::run);
            log.warn("The database did not end the call of a cancelled fiber within " + PATIENCE.toSeconds()
                    + " s, so its connection was aborted. The server may still be running the statement.");
        } catch (SQLException | RuntimeException failure) {
            log.warn("The connection of a cancelled fiber could not be aborted, so its call goes on", failure);
        }
    }

    @Override
    void afterStop(@Nullable Throwable failure) {
        // H2 for one keeps a request that came too late, and applies it to the next run of the same SQL.
        boolean tookEffect = failure instanceof CancellationException
                || (failure instanceof SQLException thrown && CANCELLED.contains(String.valueOf(thrown.getSQLState())));
        if (asked && !tookEffect) {
            borrowed.distrust();
        }
    }
}
