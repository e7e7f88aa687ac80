package io.fiberboot.jdbc;

import java.io.InputStream;
import java.io.Reader;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * Stands for a connection, or for a statement or result that came from one, and sends each call to the rule for it in
 * {@link BorrowedConnection}. JDBC proxy libraries call a listener before and after a method, and so cannot run the
 * method inside {@code ThisFiber.stoppable}.
 */
final class JdbcProxy implements InvocationHandler {
    /** All that a class implements, so that a cast to a vendor's interface still works. */
    private static final ClassValue<Class<?>[]> INTERFACES = new ClassValue<>() {
        @Override
        protected Class<?>[] computeValue(Class<?> type) {
            List<Class<?>> all = ClassUtils.getAllInterfacesForClassAsSet(type).stream()
                    .flatMap(JdbcProxy::implementable)
                    .distinct()
                    .toList();
            return all.stream()
                    .filter(one -> all.stream().noneMatch(other -> other != one && one.isAssignableFrom(other)))
                    .toArray(Class<?>[]::new);
        }
    };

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
        Class<?> type = target.getClass();
        this.proxy = Proxy.newProxyInstance(type.getClassLoader(), INTERFACES.get(type), this);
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

    private static Stream<Class<?>> implementable(Class<?> type) {
        boolean open = Modifier.isPublic(type.getModifiers())
                && !type.isSealed()
                && type.getModule().isExported(type.getPackageName());
        return open
                ? Stream.of(type)
                : Stream.of(type.getInterfaces()).flatMap(JdbcProxy::implementable);
    }

    @Override
    public @Nullable Object invoke(Object self, Method method, @Nullable Object @Nullable [] arguments)
            throws Throwable {
        BorrowedConnection.Call call = () -> {
            try {
                return method.invoke(target, arguments);
            } catch (InvocationTargetException thrown) {
                throw thrown.getTargetException();
            }
        };
        Object first = arguments == null ? null : arguments[0];
        if (parent == null && endsSomething(method.getName(), first, call)) {
            return null;
        }
        return switch (method.getName()) {
            case "equals" -> self == first;
            case "hashCode" -> System.identityHashCode(self);
            // These only touch memory, and are called for each column.
            case "getInt",
                    "getLong",
                    "getDouble",
                    "getBoolean",
                    "getBigDecimal",
                    "getTimestamp",
                    "wasNull",
                    "setInt",
                    "setLong",
                    "setDouble",
                    "setBoolean",
                    "setBigDecimal",
                    "setTimestamp",
                    "setString",
                    "setNull" -> call.call();
            // Whoever unwraps wants the driver's own object.
            case "unwrap" -> borrowed.guard(call);
            case "execute",
                    "executeQuery",
                    "executeUpdate",
                    "executeLargeUpdate",
                    "executeBatch",
                    "executeLargeBatch",
                    "insertRow",
                    "updateRow",
                    "deleteRow" -> wrap(method.getReturnType(), borrowed.execute(statement, call));
            case "next", "getMoreResults" -> borrowed.fetch(statement, call);
            default -> wrap(method.getReturnType(), borrowed.guard(call));
        };
    }

    /** Makes a call that ends a transaction or the connection, and returns false for any other. */
    private boolean endsSomething(String name, @Nullable Object first, BorrowedConnection.Call call) throws Throwable {
        if (name.equals("close") && first == null) {
            borrowed.close();
        } else if (name.equals("commit")) {
            borrowed.commit(call);
        } else if (name.equals("rollback") && first == null) {
            borrowed.rollBack(call);
        } else if (name.equals("setAutoCommit") && Boolean.TRUE.equals(first)) {
            borrowed.switchOnAutoCommit(call);
        } else {
            return false;
        }
        return true;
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
