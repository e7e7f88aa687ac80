package io.fiberboot.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.metrics.MetricsTrackerFactory;
import com.zaxxer.hikari.pool.HikariPool;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.gate.RequestWaits;
import io.fiberboot.internal.platform.StackSpace;
import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.util.ReflectionUtils;

/** Stands in front of a HikariCP pool, which serves in order of arrival, and puts a {@link ConnectionGate} before it. */
final class HikariSource extends ConnectionSource implements PoolState {
    private final HikariDataSource pool;
    private final ConnectionGate connections;
    private final HikariMeters meters;
    private volatile boolean poolMirrored;

    private HikariSource(String name, HikariDataSource pool, List<ConnectionListener> listeners) {
        super(name, listeners);
        this.pool = pool;
        connections = new ConnectionGate(this, System::nanoTime);
        meters = new HikariMeters(connections.gate::waiting);
        MetricsTrackerFactory trackers = pool.getMetricsTrackerFactory();
        if (trackers != null && pool.getHikariPoolMXBean() == null) {
            pool.setMetricsTrackerFactory(meters.around(trackers));
        }
    }

    /** Returns a source of this class for a HikariCP pool, and a plain one for any other data source. */
    static ConnectionSource of(String name, DataSource dataSource, List<ConnectionListener> listeners) {
        return dataSource instanceof HikariDataSource pool
                ? new HikariSource(name, pool, listeners)
                : new ConnectionSource(name, listeners);
    }

    @Override
    @Nullable
    Object other(MethodInvocation invocation) throws Throwable {
        String method = invocation.getMethod().getName();
        if (method.equals("evictConnection")) {
            BorrowedConnection borrowed = JdbcProxy.behind(invocation.getArguments()[0]);
            if (borrowed != null) {
                pool.evictConnection(borrowed.pooled);
                release(borrowed.claim);
                return null;
            }
        } else if (method.equals("setMetricsTrackerFactory")
                && invocation.getArguments()[0] instanceof MetricsTrackerFactory trackers) {
            pool.setMetricsTrackerFactory(meters.around(trackers));
            return null;
        }
        return invocation.proceed();
    }

    /** Spring Boot reads the pool for its {@code jdbc.connections} meters from a private field, of the proxy. */
    @Override
    void showThrough(Object proxy) {
        Object started = pool.getHikariPoolMXBean();
        Field field = ReflectionUtils.findField(HikariDataSource.class, "pool");
        if (started != null && field != null && proxy instanceof HikariDataSource && field.trySetAccessible()) {
            ReflectionUtils.setField(field, proxy, started);
        }
        poolMirrored = started != null;
    }

    @Override
    @Nullable
    Connection borrow(Claim claim, MethodInvocation invocation) throws Throwable {
        if (invocation.getArguments().length > 0) {
            return super.borrow(claim, invocation); // The pool has no connections for another user.
        }
        StackSpace.require();
        Stoppable.refuseIfCancelled();
        Connection connection = null;
        try {
            boolean waited = !connections.gate.offer(claim);
            if (waited) {
                awaitGrant(claim);
            }
            connection = takeFromPool(claim, waited);
            if (!poolMirrored) {
                showThrough(((ProxyMethodInvocation) invocation).getProxy());
            }
            long now = System.nanoTime();
            if (connection != null) {
                connections.served(claim, connection, now);
                claim.waited = now - claim.askedAt;
                meters.acquired(claim.waited);
            }
            return connection;
        } catch (SQLTransientConnectionException timedOut) {
            meters.timedOut(System.nanoTime() - claim.askedAt);
            throw timedOut;
        } finally {
            if (connection == null) {
                release(claim);
            }
        }
    }

    private void awaitGrant(Claim claim) throws SQLException {
        try {
            if (claim.isWaiting()) {
                // Behind a lazy connection this is inside a call of the driver, from which the interrupt is withheld.
                PoolCall.<Boolean, InterruptedException>make(() -> {
                    RequestWaits.await(
                            RequestWaits.Resource.CONNECTION, connections.gate, claim, () -> connections.await(claim));
                    return true;
                });
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException(poolName() + " - Interrupted during connection acquisition", e);
        }
        if (!claim.isGranted()) {
            throw timeout(claim);
        }
    }

    private @Nullable Connection takeFromPool(Claim claim, boolean waited) throws Throwable {
        long deadline = claim.isRequest ? RequestWaits.connectionDeadline() : Deadlines.NONE;
        for (boolean late = waited || deadline != Deadlines.NONE; ; late = true) {
            long servedBefore = connections.servedAt();
            HikariPool running = late ? runningPool() : null;
            try {
                return running == null
                        ? ask(claim, pool::getConnection)
                        : ask(claim, () -> running.getConnection(Math.min(millisLeft(claim), millisUntil(deadline))));
            } catch (SQLTransientConnectionException timedOut) {
                if (Deadlines.hasPassed(deadline)) {
                    throw RequestWaits.noConnectionInTime();
                }
                // The pool has fewer connections than it may, as when the server allows no more, but it serves.
                if (!claim.isPatient() || connections.servedAt() == servedBefore) {
                    connections.failed(timedOut);
                    throw timedOut;
                }
            }
        }
    }

    /** Rounds up, so that the deadline has passed when the pool gives up. */
    private static long millisUntil(long deadline) {
        return deadline == Deadlines.NONE
                ? Long.MAX_VALUE
                : Math.max(0, NANOSECONDS.toMillis(deadline - System.nanoTime())) + 2;
    }

    /** Returns what takes a timeout, unless a subclass may have something of its own to do in getConnection. */
    private @Nullable HikariPool runningPool() {
        return pool.getClass() == HikariDataSource.class
                        && !pool.isClosed()
                        && pool.getHikariPoolMXBean() instanceof HikariPool running
                ? running
                : null;
    }

    /** The timeout covers both waits. An accepted call's runs from when the pool last served anybody. */
    private long millisLeft(Claim claim) {
        if (claim.isPatient() && connections.outage() == null) {
            return pool.getConnectionTimeout();
        }
        long servedAt = connections.servedAt();
        long since = claim.isPatient() && servedAt - claim.askedAt > 0 ? servedAt : claim.askedAt;
        return Math.max(1, NANOSECONDS.toMillis(connections.deadlineFrom(since) - System.nanoTime()));
    }

    /** Returns what the pool itself would have thrown, and adds the cause. */
    private SQLException timeout(Claim claim) {
        SQLException outage = connections.outage();
        String message = "%s - Connection is not available, request timed out after %dms (max=%d, waiting=%d).%s"
                .formatted(
                        poolName(),
                        NANOSECONDS.toMillis(System.nanoTime() - claim.askedAt),
                        pool.getMaximumPoolSize(),
                        connections.gate.waiting(),
                        claim.holdersAtRefusal);
        return outage == null
                ? new SQLTransientConnectionException(message)
                : new SQLTransientConnectionException(
                        message, outage.getSQLState(), outage.getErrorCode(), outage.getCause());
    }

    @Override
    void release(Claim claim) {
        connections.release(claim);
    }

    @Override
    void discard(Connection pooled) {
        // After a close, the pool could give the connection to somebody else before it was evicted.
        pool.evictConnection(pooled);
        try {
            pooled.close();
        } catch (SQLException | RuntimeException alreadyEvicted) {
            // The pool has let go of the connection, and closes it on a thread of its own.
        }
    }

    @Override
    void introduceTo(ConnectionListener listener) {
        listener.ordered(name, connections::reserve, connections.gate::waiting);
    }

    @Override
    public int size() {
        return Math.max(1, pool.getMaximumPoolSize());
    }

    @Override
    public boolean isSuspended() {
        return pool.getHikariPoolMXBean() instanceof HikariPool running
                && running.poolState == HikariPool.POOL_SUSPENDED;
    }

    @Override
    public long timeoutNanos() {
        return MILLISECONDS.toNanos(pool.getConnectionTimeout());
    }

    private String poolName() {
        String own = pool.getPoolName();
        return own == null ? name : own;
    }
}
