package io.fiberboot.jdbc;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.internal.gate.Gate;
import io.fiberboot.internal.gate.Review;
import io.fiberboot.internal.support.RequestThreads;
import io.fiberboot.internal.task.Joins;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** While callers wait for a connection, finds out who is waiting for whom, and ends the waits that lead nowhere. */
final class PoolReview extends Review {
    private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(10);
    /** How long the pool may stand still before what is kept for nested claims goes to others. */
    static final long PATIENCE = TimeUnit.SECONDS.toNanos(1);
    /** There may be thousands of requests, so their joins are looked at only this often in a timeout. */
    private static final int LOOKS_AT_JOINS = 16;

    private final ConnectionGate connections;
    private final Gate<Claim> gate;

    private Map<Join, Long> joinedSince = Map.of();
    private long joinsSeenAt;

    /** When one nested claim was last refused to end a stall. */
    private long victimAt;

    private boolean hasVictim;

    private record Join(Object request, Claim claim) {}

    PoolReview(ConnectionGate connections) {
        super(connections.gate);
        this.connections = connections;
        this.gate = connections.gate;
        this.joinsSeenAt = connections.clock.getAsLong();
    }

    @Override
    protected long pauseNanos() {
        return PAUSE;
    }

    @Override
    protected void review() {
        long now = connections.clock.getAsLong();
        for (Claim holder : gate.holders()) {
            holder.noteUse(now);
            if (isTakenBackByPool(holder)) {
                connections.release(holder);
            } else {
                gate.waitingTicketsOf(Joins.awaitedBy(holder.thread))
                        .forEach(child -> markNested(child, holder.depth() + 1));
            }
        }
        giveUpNestingRoomIfStill(now);
        gate.reconsider();
        expireJoinedCalls(now);
        endDeadlock();
        endStall(now);
    }

    /** The pool replaces a broken connection whether or not its holder closes it. */
    private static boolean isTakenBackByPool(Claim holder) {
        Connection connection = holder.connection;
        try {
            return holder.isGranted() && connection != null && connection.isClosed();
        } catch (SQLException broken) {
            return true;
        }
    }

    private void markNested(Claim claim, int depth) {
        if (claim.depth() < depth) {
            gate.change(() -> connections.policy.sawNesting(depth));
            gate.reposition(claim, depth);
        }
    }

    /**
     * Holders that stand still may be waiting for a locked row, and then no request should wait beside an idle connection.
     * Or they wait for a child through a future that cannot be seen into.
     */
    private void giveUpNestingRoomIfStill(long now) {
        List<Claim> holders = gate.holders();
        if (now - connections.servedAt() >= PATIENCE
                && gate.read(_ -> connections.policy.levels()) > 0
                && holders.size() < connections.pool.size()
                && holders.stream().allMatch(holder -> holder.depth() == 0)
                && (holders.stream().anyMatch(HolderReport::isJoining)
                        || gate.anyWaiter(claim -> !claim.isPatient()))) {
            gate.change(connections.policy::forgetNesting);
        }
    }

    /** A call that a request joins or has returned waits for as long as the request itself would have. */
    private void expireJoinedCalls(long now) {
        if (now - joinsSeenAt < connections.pool.timeoutNanos() / LOOKS_AT_JOINS) {
            return;
        }
        Map<Join, Long> present = new HashMap<>();
        Map<Object, List<Fiber<?>>> awaited = new HashMap<>();
        RequestThreads.all().forEach(thread -> awaited.put(thread, Joins.awaitedBy(thread)));
        RequestThreads.returned().forEach((request, future) -> awaited.put(request, Joins.fibersBehind(future)));
        awaited.forEach((request, fibers) -> {
            for (Claim claim : gate.waitingTicketsOf(fibers)) {
                Join join = new Join(request, claim);
                long since = joinedSince.getOrDefault(join, now);
                if (now - connections.deadlineFrom(since) >= 0) {
                    connections.expire(claim);
                } else {
                    present.put(join, since);
                }
            }
        });
        joinedSince = present;
        joinsSeenAt = now;
    }

    /** If every holder is itself waiting for another connection, one has to fail, and the others can then finish. */
    private void endDeadlock() {
        List<Claim> nested = gate.waiters(1, claim -> claim.isFiber);
        if (nested.isEmpty() || connections.pool.isSuspended()) {
            return;
        }
        Set<Thread> nesting = nested.stream().map(claim -> claim.thread).collect(Collectors.toSet());
        if (gate.read(holders -> holders.size() >= connections.pool.size()
                && holders.stream().allMatch(holder -> nesting.contains(holder.thread))
                && nested.stream().allMatch(Claim::isWaiting))) {
            connections.refuse(nested.getFirst(), connections.describeHolders());
        }
    }

    /** Refuses accepted calls once the pool has served nobody for its timeout, and is not about to. */
    private void endStall(long now) {
        long timeout = connections.pool.timeoutNanos();
        boolean isDown = connections.outage() != null;
        List<Claim> holders = gate.holders();
        boolean isStuck = isDown
                || (holders.size() >= connections.pool.size()
                        && holders.stream().allMatch(holder -> holder.isIdleFor(timeout, now)));
        long servedAt = connections.servedAt();
        hasVictim &= victimAt - servedAt > 0;
        if (now - connections.deadlineFrom(hasVictim ? victimAt : servedAt) < 0 || !isStuck) {
            return;
        }
        List<Claim> overdue = gate.waiters(0, claim -> claim.isPatient() && now - claim.askedAt >= timeout);
        if (!isDown && !hasVictim && !overdue.isEmpty() && overdue.getFirst().depth() > 0) {
            // One holder that gives up frees a connection, with which all the others can finish in turn.
            overdue = List.of(overdue.getFirst());
            hasVictim = true;
            victimAt = now;
        }
        String report = connections.describeHolders();
        overdue.forEach(claim -> connections.refuse(claim, report));
    }
}
