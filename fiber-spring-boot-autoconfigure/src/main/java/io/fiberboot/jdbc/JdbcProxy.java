package io.fiberboot.jdbc;

import java.io.InputStream;
import java.io.Reader;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Stands for a connection, or for a statement or result that came from one, and tells {@link BorrowedConnection}
 * of each call by its {@link CallKind}. {@link ProxyClasses} writes the JDBC methods, which call the protected ones.
 *
 * @hidden
 */
public abstract class JdbcProxy {
    /** The pool's or the driver's object. */
    protected final Object target;

    final BorrowedConnection borrowed;

    /** What this object came from, or null for the connection. */
    private final @Nullable JdbcProxy parent;

    /** The statement that this is or that it came from. */
    private final @Nullable Statement statement;

    /** Creates a proxy of the target. */
    protected JdbcProxy(Object target, BorrowedConnection borrowed, @Nullable JdbcProxy parent) {
        this.target = target;
        this.borrowed = borrowed;
        this.parent = parent;
        this.statement = target instanceof Statement own ? own : parent == null ? null : parent.statement;
    }

    static Connection of(BorrowedConnection borrowed) {
        return (Connection) ProxyClasses.newProxy(borrowed.pooled, borrowed, null);
    }

    /** Returns what is behind a connection, or null if it is not one of these proxies. */
    static @Nullable BorrowedConnection behind(@Nullable Object connection) {
        return connection instanceof JdbcProxy proxy ? proxy.borrowed : null;
    }

    @Override
    public final String toString() {
        return borrowed.<String, RuntimeException>guard(target::toString);
    }

    /** Closes a statement or a result. */
    public void close() throws SQLException {
        if (target instanceof Statement) {
            borrowed.openStatements.remove(this);
        }
        if (BorrowedConnection.isOnFiber()) {
            DriverCall.close(borrowed, statement, this::closeTarget);
        } else {
            closeTarget();
        }
    }

    private void closeTarget() throws SQLException {
        if (target instanceof ResultSet rows) {
            rows.close();
        } else {
            ((Statement) target).close();
        }
    }

    /** Returns what {@link #endGuarded} takes. */
    protected final @Nullable Object beginGuarded() {
        return borrowed.beginGuarded();
    }

    /** Returns what {@link #endGuarded} takes. */
    protected final @Nullable Object beginFetch() {
        return borrowed.beginFetch(statement);
    }

    /** Returns what {@link #endGuarded} takes. */
    protected final @Nullable Object beginUnwrap() {
        borrowed.markUnwrapped();
        return borrowed.beginGuarded();
    }

    /** Takes what the call has thrown, if anything. */
    protected final void endGuarded(@Nullable Object call, @Nullable Throwable failure) {
        BorrowedConnection.end((DriverCall) call, failure);
    }

    /** Returns what {@link #endStatement} takes. */
    protected final @Nullable Object beginStatement() {
        return borrowed.beginStatement(statement);
    }

    /** Takes what the statement has thrown, if anything. */
    protected final void endStatement(@Nullable Object call, @Nullable Throwable failure) {
        borrowed.endStatement((DriverCall) call, failure);
    }

    /** Returns what {@link #endCommit} takes. */
    protected final Object beginCommit() throws SQLException {
        return borrowed.beginCommit();
    }

    /** Takes what the commit has thrown, if anything. */
    protected final void endCommit(Object commit, @Nullable Throwable failure) {
        borrowed.endCommit((BorrowedConnection.Commit) commit, failure);
    }

    static boolean mayNeedProxy(Class<?> declared) {
        return declared.isInterface() || declared == Object.class || isStream(declared);
    }

    /** Returns what the caller gets for a method's result. */
    protected final @Nullable Object proxyOf(@Nullable Object result, Class<?> declared) {
        if (result == null) {
            return null;
        }
        if (declared == Connection.class) {
            return parent == null ? result : connection();
        }
        if (parent != null && result == parent.target) {
            return parent;
        }
        if (declared == ResultSet.class
                || Statement.class.isAssignableFrom(declared)
                || declared == DatabaseMetaData.class) {
            JdbcProxy proxy = ProxyClasses.newProxy(result, borrowed, this);
            if (parent == null && result instanceof Statement) {
                borrowed.openStatements.push(proxy);
            }
            return proxy;
        }
        if (isStream(declared)) {
            return BorrowedConnection.isOnFiber() ? GuardedStreams.of(result, borrowed) : result;
        }
        return isEmbeddedLargeObject(result) && BorrowedConnection.isOnFiber()
                ? ProxyClasses.newProxy(result, borrowed, this)
                : result;
    }

    private JdbcProxy connection() {
        return parent == null ? this : parent.connection();
    }

    private static boolean isStream(Class<?> type) {
        return type == InputStream.class || type == Reader.class;
    }

    /**
     * H2 reads these from the file that all its connections share. Another driver's are left as they are, for code that
     * casts them to the vendor's class: there an interrupt breaks only the fiber's own connection.
     */
    private static boolean isEmbeddedLargeObject(Object result) {
        return (result instanceof Blob || result instanceof Clob)
                && result.getClass().getName().startsWith("org.h2.");
    }
}
