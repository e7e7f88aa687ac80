package io.fiberboot.jdbc;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * The methods of a connection that may end its transaction, and that no {@link CallKind} describes.
 *
 * @hidden
 */
public abstract class ConnectionProxy extends JdbcProxy {
    /** Creates a proxy of the target. */
    protected ConnectionProxy(Object target, BorrowedConnection borrowed, @Nullable JdbcProxy parent) {
        super(target, borrowed, parent);
    }

    /** See {@link java.sql.Connection#rollback()}. */
    public final void rollback() throws SQLException {
        borrowed.rollBack();
    }

    /** See {@link java.sql.Connection#setAutoCommit}. */
    public final void setAutoCommit(boolean on) throws SQLException {
        borrowed.setAutoCommit(on);
    }

    /** See {@link java.sql.Connection#close}. */
    @Override
    public final void close() throws SQLException {
        borrowed.close();
    }
}
