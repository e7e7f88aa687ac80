package io.fiberboot.jdbc;

import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.gate.Gate;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Gate} that lets no more callers through to a pool than that has connections, so the waiting happens here. A
 * thread or a request waits for the pool's timeout. The {@link PoolReview} decides when an accepted call gives up.
 */
final class ConnectionGate {
    final Gate<Claim> gate;
    final PoolPolicy policy;
    final PoolState pool;
    final LongSupplier clock;
    final PoolReview review;

    /** What the pool threw at its latest attempt, or null if that succeeded. */
    private volatile @Nullable SQLException outage;
    /** When the pool last handed a connection out or got one back. */
    private volatile long servedAt;
    /** When the pool was last seen suspended. Every timeout runs from then. */
    private volatile long suspendedAt;

    ConnectionGate(PoolState pool, LongSupplier clock) {
        this.pool = pool;
        this.clock = clock;
        policy = new PoolPolicy(pool, clock);
        gate = new Gate<>(policy, clock);
        review = new PoolReview(this);
        servedAt = clock.getAsLong();
        suspendedAt = servedAt;
    }

    /** Returns when a claim that has had to wait is granted or refused. */
    void await(Claim claim) throws InterruptedException {
        review.start();
        while (!claim.await(claim.isPatient() ? Deadlines.NONE : deadlineFrom(claim.askedAt))) {
            if (Deadlines.hasPassed(deadlineFrom(claim.askedAt))) {
                expire(claim);
                return;
            }
        }
    }

    /** Returns when the pool's timeout ends for a wait that began at the given time. */
    long deadlineFrom(long start) {
        if (pool.isSuspended()) {
            suspendedAt = clock.getAsLong();
        }
        return (suspendedAt - start > 0 ? suspendedAt : start) + pool.timeoutNanos();
    }

    /**
     * Decides a claim whose caller will wait no longer. Rather than fail, it takes what is kept for nested claims,
     * and all of the room for others but one connection.
     */
    void expire(Claim claim) {
        gate.grantIfFree(claim, holders -> pool.size() - holders.size() > Math.min(1, policy.roomDue(claim, holders)));
        if (claim.isWaiting()) {
            refuse(claim, describeHolders());
        }
    }

    void refuse(Claim claim, String holders) {
        claim.holdersAtRefusal = holders;
        gate.refuse(claim);
    }

    String describeHolders() {
        return HolderReport.of(gate.holders(), gate.waiters(1, _ -> true));
    }

    /** Records that the pool has handed a connection to a granted claim. */
    void served(Claim claim, Connection connection, long now) {
        // The time comes first, as a review reads the connections and then the time.
        servedAt = now;
        claim.connection = connection;
        claim.markUsed();
        if (outage != null) {
            outage = null;
        }
    }

    /** Records that the pool could give a granted claim no connection. */
    void failed(SQLException failure) {
        outage = failure;
    }

    /** Ends a claim in whichever state it is. Any thread may call this, and more than once. */
    void release(Claim claim) {
        if (claim.connection != null && claim.isGranted()) {
            servedAt = clock.getAsLong();
        }
        gate.release(claim);
    }

    int reserve() {
        return gate.read(_ -> policy.reserve());
    }

    long servedAt() {
        return servedAt;
    }

    @Nullable
    SQLException outage() {
        return outage;
    }
}
