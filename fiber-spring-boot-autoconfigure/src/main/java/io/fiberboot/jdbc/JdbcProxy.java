package io.fiberboot.jdbc;

import static java.util.Objects.requireNonNull;

import java.io.InputStream;
import java.io.Reader;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Stands for a connection, or for a statement or result that came from one, and sends each call to its {@link Rule} in
 * {@link BorrowedConnection}. JDBC proxy libraries call a listener before and after a method, and so cannot run the
 * method inside {@code ThisFiber.stoppable}.
 */
final class JdbcProxy implements InvocationHandler {
    private final BorrowedConnection borrowed;
    private final Object target;

    /** What this object came from, or null for the connection. */
    private final @Nullable JdbcProxy parent;

    /** The statement that this is or that it came from. */
    private final @Nullable Statement statement;

    private final Object proxy;

    private JdbcProxy(BorrowedConnection borrowed, Object target, @Nullable JdbcProxy parent) {
        this.borrowed = borrowed;
        this.target = target;
        this.parent = parent;
        this.statement = target instanceof Statement own ? own : parent == null ? null : parent.statement;
        this.proxy = Proxies.like(target, this);
    }

    static Connection of(BorrowedConnection borrowed) {
        return (Connection) new JdbcProxy(borrowed, borrowed.pooled, null).proxy;
    }

    /** Returns what is behind a connection, or null if it is not one of these proxies. */
    static @Nullable BorrowedConnection behind(@Nullable Object connection) {
        return connection instanceof Proxy && Proxy.getInvocationHandler(connection) instanceof JdbcProxy handler
                ? handler.borrowed
                : null;
    }

    @Override
    public @Nullable Object invoke(Object self, Method method, @Nullable Object @Nullable [] arguments)
            throws Throwable {
        Rule rule = Rule.of(method.getName(), arguments, parent == null);
        // Most calls need no rule on a plain thread, and none should pay for one.
        if (rule == Rule.DIRECT || (rule == Rule.GUARD && !BorrowedConnection.isOnFiber())) {
            Object result = call(method, arguments);
            return rule == Rule.DIRECT ? result : wrap(method.getReturnType(), result);
        }
        BorrowedConnection.Call call = () -> call(method, arguments);
        switch (rule) {
            case EQUALS -> {
                return self == requireNonNull(arguments)[0];
            }
            case HASH_CODE -> {
                return System.identityHashCode(self);
            }
            case EXECUTE -> {
                return wrap(method.getReturnType(), borrowed.execute(statement, call));
            }
            case FETCH -> {
                return borrowed.fetch(statement, call);
            }
            case UNWRAP -> {
                return borrowed.unwrap(call);
            }
            case DIRECT, GUARD -> {
                return wrap(method.getReturnType(), borrowed.guard(call));
            }
            case COMMIT -> borrowed.commit(call);
            case ROLL_BACK -> borrowed.rollBack(call);
            case AUTO_COMMIT_ON -> borrowed.switchOnAutoCommit(call);
            case CLOSE -> borrowed.close();
        }
        return null;
    }

    private @Nullable Object call(Method method, @Nullable Object @Nullable [] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException thrown) {
            throw thrown.getTargetException();
        }
    }

    private @Nullable Object wrap(Class<?> declared, @Nullable Object result) {
        if (result == null || !(declared.isInterface() || declared == Object.class || isStream(declared))) {
            return result;
        }
        if (declared == Connection.class) {
            return parent == null ? result : parent.connection();
        }
        if (parent != null && result == parent.target) {
            return parent.proxy;
        }
        if (declared == ResultSet.class
                || Statement.class.isAssignableFrom(declared)
                || declared == DatabaseMetaData.class) {
            return new JdbcProxy(borrowed, result, this).proxy;
        }
        if (isStream(declared)) {
            return BorrowedConnection.isOnFiber() ? GuardedStreams.of(result, borrowed) : result;
        }
        return isEmbeddedLargeObject(result) && BorrowedConnection.isOnFiber()
                ? new JdbcProxy(borrowed, result, this).proxy
                : result;
    }

    private Object connection() {
        return parent == null ? proxy : parent.connection();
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
