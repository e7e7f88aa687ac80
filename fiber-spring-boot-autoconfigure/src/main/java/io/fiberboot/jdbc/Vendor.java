package io.fiberboot.jdbc;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.util.ClassUtils;

/** The drivers in which a cancellation needs more than {@link Statement#cancel}, or can do with less caution. */
enum Vendor {
    POSTGRES("org.postgresql.PGConnection") {
        // The statement's method works once for each execution, and not at all while a cursor is read.
        @Override
        void cancel(Connection connection, Statement statement, boolean again)
                throws SQLException, ReflectiveOperationException {
            statement.cancel();
            if (again) {
                callDriver(connection, "cancelQuery");
            }
        }
    },

    MARIADB("org.mariadb.jdbc.Connection") {
        // The statement's method calls this one, but throws once the statement has begun to close.
        @Override
        void cancel(Connection connection, Statement statement, boolean again)
                throws SQLException, ReflectiveOperationException {
            callDriver(connection, "cancelCurrentQuery");
        }
    },

    MYSQL("com.mysql.cj.jdbc.JdbcConnection") {
        // The driver takes a statement for finished while its rows are still streaming, and would send nothing.
        @Override
        void cancel(Connection connection, Statement statement, boolean again)
                throws SQLException, ReflectiveOperationException {
            Class<?> query = ClassUtils.forName("com.mysql.cj.Query", null);
            ((AtomicBoolean) query.getMethod("getStatementExecuting").invoke(statement.unwrap(query))).set(true);
            statement.cancel();
        }
    },

    SQLITE("org.sqlite.SQLiteConnection") {
        // SQLite ends the transaction by itself when it stops a write. Its driver does not notice, fails to roll back,
        // and would commit each statement from then on. A savepoint opens a transaction if there is none.
        @Override
        void rollBack(Connection connection) throws SQLException {
            if (!connection.getAutoCommit()) {
                connection.setSavepoint();
            }
            connection.rollback();
        }

        // A request to stop fails every statement for as long as any has a result, such as an insert's hidden keys.
        @Override
        void closeResults(Statement statement) throws SQLException {
            statement.close();
        }

        // A connection may be all there is of a database. It has no locks but those of a transaction.
        @Override
        boolean resetSession(Connection connection) throws SQLException {
            try (Statement statement = connection.createStatement()) {
                statement.execute("savepoint cancelled");
                statement.execute("rollback");
            }
            return true;
        }
    },

    OTHER("java.sql.Connection");

    private final String connectionType;

    Vendor(String connectionType) {
        this.connectionType = connectionType;
    }

    static Vendor of(Connection connection) {
        try {
            for (Vendor vendor : values()) {
                if (ClassUtils.isPresent(vendor.connectionType, null)
                        && connection.isWrapperFor(ClassUtils.resolveClassName(vendor.connectionType, null))) {
                    return vendor;
                }
            }
        } catch (SQLException closed) {
            // Nothing is left to cancel or to keep.
        }
        return OTHER;
    }

    /** Asks the database to stop what the statement is doing. It runs on another thread than the statement. */
    void cancel(Connection connection, Statement statement, boolean again)
            throws SQLException, ReflectiveOperationException {
        statement.cancel();
    }

    /** Closes what an open statement has that would hold up a rollback. */
    void closeResults(Statement statement) throws SQLException {
        ResultSet rows = drainsOnClose() && !statement.isClosed() ? statement.getResultSet() : null;
        if (rows != null) {
            rows.close();
        }
    }

    /** Rolls back a transaction in which a statement may have been stopped. */
    void rollBack(Connection connection) throws SQLException {
        connection.rollback();
    }

    /** Frees all that statements have taken in auto-commit mode, or returns false if only a new connection does. */
    boolean resetSession(Connection connection) throws SQLException {
        return false;
    }

    /** Tells whether the driver reads all the remaining rows of a streamed result in order to close it. */
    final boolean drainsOnClose() {
        return this == MARIADB || this == MYSQL;
    }

    /** Tells whether a request to cancel that finds nothing running is sure to leave later statements alone. */
    final boolean dropsLateCancel() {
        return this == MARIADB || this == MYSQL || this == SQLITE;
    }

    final void callDriver(Connection connection, String method) throws SQLException, ReflectiveOperationException {
        Class<?> type = ClassUtils.forName(connectionType, null);
        type.getMethod(method).invoke(connection.unwrap(type));
    }
}
