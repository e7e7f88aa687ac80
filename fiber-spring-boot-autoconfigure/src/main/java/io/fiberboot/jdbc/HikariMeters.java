package io.fiberboot.jdbc;

import com.zaxxer.hikari.metrics.IMetricsTracker;
import com.zaxxer.hikari.metrics.MetricsTrackerFactory;
import com.zaxxer.hikari.metrics.PoolStats;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps HikariCP's own meters true. The pool does not see who waits at the gate, so it would report no pending callers,
 * no time to acquire and no timeouts, and the alerts on those would never ring.
 */
final class HikariMeters {
    private final IntSupplier waitingAtGate;
    private volatile @Nullable IMetricsTracker tracker;

    HikariMeters(IntSupplier waitingAtGate) {
        this.waitingAtGate = waitingAtGate;
    }

    /** Returns what the pool is to get in place of the application's factory. */
    MetricsTrackerFactory around(MetricsTrackerFactory factory) {
        return (poolName, stats) -> {
            IMetricsTracker created = factory.create(poolName, new WithGate(stats));
            tracker = created;
            return new WithoutWaits(created);
        };
    }

    void acquired(long nanos) {
        IMetricsTracker present = tracker;
        if (present != null) {
            present.recordConnectionAcquiredNanos(nanos);
        }
    }

    void timedOut(long nanos) {
        IMetricsTracker present = tracker;
        if (present != null) {
            present.recordConnectionAcquiredNanos(nanos);
            present.recordConnectionTimeout();
        }
    }

    /** Drops the pool's reports of waits and timeouts, which cover only the part after the gate. */
    private record WithoutWaits(IMetricsTracker tracker) implements IMetricsTracker {
        @Override
        public void recordConnectionCreatedMillis(long millis) {
            tracker.recordConnectionCreatedMillis(millis);
        }

        @Override
        public void recordConnectionUsageMillis(long millis) {
            tracker.recordConnectionUsageMillis(millis);
        }

        @Override
        public void close() {
            tracker.close();
        }
    }

    private final class WithGate extends PoolStats {
        private final PoolStats pool;

        WithGate(PoolStats pool) {
            super(0); // The pool's statistics are cached already.
            this.pool = pool;
        }

        @Override
        protected void update() {
            totalConnections = pool.getTotalConnections();
            idleConnections = pool.getIdleConnections();
            activeConnections = pool.getActiveConnections();
            pendingThreads = pool.getPendingThreads() + waitingAtGate.getAsInt();
            maxConnections = pool.getMaxConnections();
            minConnections = pool.getMinConnections();
        }
    }
}
