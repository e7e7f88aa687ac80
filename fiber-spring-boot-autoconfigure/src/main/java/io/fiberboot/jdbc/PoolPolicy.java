package io.fiberboot.jdbc;

import static io.fiberboot.internal.gate.PoolRoom.isBackground;

import io.fiberboot.internal.concurrent.Route;
import io.fiberboot.internal.gate.GrantPolicy;
import io.fiberboot.internal.gate.PoolRoom;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * Which of a pool's idle connections a claim may not have: one for each level of nesting that has lately been seen, and
 * the {@link PoolRoom} for others. The gate's lock guards it.
 *
 * <p>Until a fiber or a thread with a priority has come, everybody passes, and waits in the pool as without a gate.
 */
final class PoolPolicy implements GrantPolicy<Claim> {
    /** How long connections are kept after a fiber's nested claim. Otherwise all holders could be waiting for one more. */
    static final long NESTING_MEMORY = TimeUnit.MINUTES.toNanos(1);

    /** A caller with more is warming the pool up or leaking, and must not idle the pool for everybody else. */
    private static final int MOST_LEVELS = 2;

    private final PoolState pool;
    private final LongSupplier clock;
    private final PoolRoom room;
    private boolean engaged;
    private int deepest;
    private long nestingSeenAt;

    PoolPolicy(PoolState pool, LongSupplier clock) {
        this.pool = pool;
        this.clock = clock;
        this.room = new PoolRoom(clock.getAsLong());
    }

    @Override
    public int permits() {
        return engaged ? pool.size() : Integer.MAX_VALUE;
    }

    @Override
    public int depthOf(Claim claim, List<Claim> holders) {
        engaged |= claim.isFiber
                || claim.presentPriority() != 0
                || !claim.attributes().party().isNone();
        int depth = 0;
        for (int index = 0; engaged && index < holders.size(); index++) {
            if (holders.get(index).thread == claim.thread) {
                depth = Math.max(depth, holders.get(index).depth() + 1);
            }
        }
        if (!claim.isFiber) {
            // A pooled thread may only seem to hold the connections of asynchronous requests that it has left.
            return Math.min(depth, 1);
        } else if (depth > 0) {
            sawNesting(depth);
        }
        return depth;
    }

    void sawNesting(int depth) {
        // Shallow nesting must not keep the memory of one deep call alive.
        if (depth >= levels()) {
            deepest = Math.min(depth, MOST_LEVELS);
            nestingSeenAt = clock.getAsLong();
        }
    }

    void forgetNesting() {
        deepest = 0;
    }

    int levels() {
        if (deepest > 0 && clock.getAsLong() - nestingSeenAt >= NESTING_MEMORY) {
            forgetNesting();
        }
        return deepest;
    }

    @Override
    public boolean mayGrant(Claim claim, List<Claim> holders) {
        return leavesRoomForNesting(claim, holders)
                && (leavesRoomForOthers(claim, holders)
                        || PoolRoom.isOnlyBackground(claim, holders)
                        || (isBackground(claim) ? isBackgroundStuck(holders) : mayBeAwaited(claim, holders)));
    }

    /** A holder that is parked on a future or a latch may be waiting for this claim of its own route, and nobody can tell. */
    private static boolean mayBeAwaited(Claim claim, List<Claim> holders) {
        return !claim.isRequest
                && holders.stream()
                        .anyMatch(holder -> !holder.executing
                                && holder.connection != null
                                && holder.attributes().route()
                                        == claim.attributes().route()
                                && LockSupport.getBlocker(holder.thread) != null);
    }

    /** Tells whether each deeper level would still have its connection if the claim got one. */
    private boolean leavesRoomForNesting(Claim claim, List<Claim> holders) {
        int levels = Math.min(levels(), pool.size() - 1);
        for (int level = claim.depth(); level < levels; level++) {
            int held = 0;
            for (Claim holder : holders) {
                held += holder.depth() <= level ? 1 : 0;
            }
            if (held >= pool.size() - (levels - level)) {
                return false;
            }
        }
        return true;
    }

    /** Returns how many idle connections the claim has to leave to others. */
    int roomDue(Claim claim, List<Claim> holders) {
        long now = claim.isWaiting() ? clock.getAsLong() : claim.askedAt;
        int due = engaged ? room.due(claim, holders, pool.size(), now) : 0;
        return due > 0 && !isBackground(claim) && isShortOfConnections(holders, now) ? 0 : due;
    }

    /** After a fail-over most holders may be stuck in the pool, and the room would be much of what still works. */
    private static boolean isShortOfConnections(List<Claim> holders, long now) {
        return holders.stream()
                .anyMatch(holder -> holder.connection == null && now - holder.grantedAt() >= PoolReview.PATIENCE);
    }

    private boolean leavesRoomForOthers(Claim claim, List<Claim> holders) {
        int due = roomDue(claim, holders);
        if (due == 0) {
            return true;
        }
        // What is kept for nested claims is of no use to the others, so it comes on top.
        int kept = levels();
        for (int index = 0; kept > 0 && index < holders.size(); index++) {
            kept -= holders.get(index).depth() > 0 ? 1 : 0;
        }
        return pool.size() - holders.size() > due + kept;
    }

    /**
     * Background work may have one connection more if none has been granted for the pool's timeout
     * while a holder does nothing: that one may have leaked its connection, or wait for the claim in a way that cannot be seen.
     */
    private boolean isBackgroundStuck(List<Claim> holders) {
        long now = clock.getAsLong();
        long timeout = pool.timeoutNanos();
        boolean isAnyIdle = false;
        for (Claim holder : holders) {
            if (isBackground(holder) && now - holder.grantedAt() < timeout) {
                return false;
            }
            isAnyIdle |= holder.isIdleFor(timeout, now);
        }
        return isAnyIdle;
    }

    @Override
    public void granted(Claim claim, List<Claim> holders, long now) {
        room.granted(claim, holders, pool.size(), now);
    }

    @Override
    public void returned(Claim claim, long now) {
        room.returned(claim, now);
        Route route = claim.attributes().route();
        if (route != null && claim.connection != null) {
            route.connectionReturned(now - claim.grantedAt());
        }
    }

    int reserve() {
        return room.reserve(pool.size(), clock.getAsLong());
    }
}
