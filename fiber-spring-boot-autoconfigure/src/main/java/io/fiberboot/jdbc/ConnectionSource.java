package io.fiberboot.jdbc;

import io.fiberboot.fiber.ThisFiber.Computation;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.concurrent.Log;
import io.fiberboot.internal.gate.RequestWaits;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.PooledConnection;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Stands in front of any data source, and hands out connections whose statements a cancellation stops. */
class ConnectionSource implements MethodInterceptor {
    private static final String TOMCAT = "org.apache.tomcat.jdbc.pool.PooledConnection";

    final String name;
    private final List<ConnectionListener> listeners;

    ConnectionSource(String name, List<ConnectionListener> listeners) {
        this.name = name;
        this.listeners = listeners;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Method method = invocation.getMethod();
        return method.getReturnType() == Connection.class && method.getName().equals("getConnection")
                ? getConnection(invocation)
                : other(invocation);
    }

    /** Handles any method of the data source but {@code getConnection}. */
    @Nullable
    Object other(MethodInvocation invocation) throws Throwable {
        return invocation.proceed();
    }

    private @Nullable Connection getConnection(MethodInvocation invocation) throws Throwable {
        Claim claim = new Claim(Thread.currentThread(), Caller.contextIfAny(), System.nanoTime());
        int priority = claim.presentPriority();
        Connection connection = null;
        try {
            connection = borrow(claim, invocation);
            if (claim.isRequest) {
                RequestWaits.connectionTaken();
            }
            // A routing data source returns what a pool behind it has wrapped already.
            return connection == null || JdbcProxy.behind(connection) != null
                    ? connection
                    : JdbcProxy.of(new BorrowedConnection(this, claim, connection));
        } finally {
            if (!listeners.isEmpty() && JdbcProxy.behind(connection) == null) {
                report(priority, claim.waited >= 0 ? claim.waited : System.nanoTime() - claim.askedAt);
            }
        }
    }

    /** Gets a connection from the data source. */
    @Nullable
    Connection borrow(Claim claim, MethodInvocation invocation) throws Throwable {
        return ask(claim, invocation::proceed);
    }

    /** Follows the return of a connection. */
    void release(Claim claim) {}

    /** Gives back a connection that nobody should use again. JDBC has no way to say so, but pools replace a dead one. */
    void discard(Connection pooled) {
        try (pooled) {
            markDiscardedInTomcat(pooled);
            pooled.abort(Runnable::run);
        } catch (SQLException | ReflectiveOperationException | RuntimeException dead) {
            // A pool that finds the connection closed may say so as it drops it.
        }
    }

    /** That pool would hand a dead connection out again. */
    private static void markDiscardedInTomcat(Connection pooled) throws SQLException, ReflectiveOperationException {
        if (ClassUtils.isPresent(TOMCAT, null) && pooled instanceof PooledConnection) {
            Class<?> type = ClassUtils.forName(TOMCAT, null);
            type.getMethod("setDiscarded", boolean.class).invoke(pooled.unwrap(type), true);
        }
    }

    /** Copies to the proxy what others read from its fields. */
    void showThrough(Object proxy) {}

    /** Tells a new listener what there is to read. */
    void introduceTo(ConnectionListener listener) {}

    static @Nullable Connection ask(Claim claim, Computation<@Nullable Object, Throwable> getConnection)
            throws Throwable {
        return (Connection) (claim.isFiber ? PoolCall.make(getConnection) : getConnection.call());
    }

    private void report(int priority, long nanos) {
        for (ConnectionListener listener : listeners) {
            try {
                listener.waited(name, priority, nanos);
            } catch (RuntimeException failure) {
                Log.failed("A connection listener", failure); // Thrown on, it would leak the connection.
            }
        }
    }
}
