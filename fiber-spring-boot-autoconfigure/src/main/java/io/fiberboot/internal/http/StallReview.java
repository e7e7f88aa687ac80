package io.fiberboot.internal.http;

import io.fiberboot.internal.gate.Gate;
import io.fiberboot.internal.gate.Review;
import io.fiberboot.internal.task.Joins;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hc.core5.http.EndpointDetails;

/**
 * While callers wait, follows the pool's size, and sees that the room for others does not stall holders that are waiting
 * for one of those callers. Without the gate, that caller would have had the idle connection.
 */
final class StallReview extends Review {
    private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(10);
    /** How long a response may stay open and unread before its holder is taken to wait for another call. */
    private static final long UNREAD = TimeUnit.SECONDS.toNanos(1);
    /** The same for a response that has not begun. Its server may be calling us back, but is more likely slow. */
    private static final long UNANSWERED = TimeUnit.SECONDS.toNanos(10);

    private final PoolGate pool;
    private final Gate<PoolTicket> gate;

    StallReview(PoolGate pool) {
        super(pool.gate);
        this.pool = pool;
        this.gate = pool.gate;
    }

    @Override
    protected long pauseNanos() {
        return PAUSE;
    }

    @Override
    protected void review() {
        pool.readLimit();
        List<PoolTicket> holders = gate.holders();
        long now = System.nanoTime();
        boolean isAnyStill = false;
        for (PoolTicket holder : holders) {
            gate.waitingTicketsOf(Joins.awaitedBy(holder.lease.thread)).forEach(child -> gate.reposition(child, 1));
            isAnyStill |= standsStill(holder, now);
        }
        if (isAnyStill
                && holders.size() < pool.permits()
                && gate.anyWaiter(waiter -> isStalled(waiter, holders, now))) {
            pool.giveUpRoom();
        }
        gate.reconsider();
    }

    private static boolean standsStill(PoolTicket holder, long now) {
        GatedEndpoint endpoint = holder.lease.endpoint;
        EndpointDetails response = endpoint == null ? null : endpoint.response;
        if (response != null && response.getReceivedBytesCount() != holder.received) {
            holder.received = response.getReceivedBytesCount();
            holder.movedAt = now;
        }
        return now - holder.movedAt >= (response == null ? UNANSWERED : UNREAD);
    }

    /** Tells whether it has waited for long, and none of its kind has lately got a connection. */
    private static boolean isStalled(PoolTicket waiter, List<PoolTicket> holders, long now) {
        return now - waiter.lease.askedAt >= UNREAD
                && holders.stream()
                        .noneMatch(holder -> now - holder.grantedAt() < UNREAD
                                && holder.priority() <= waiter.priority()
                                && holder.attributes()
                                        .party()
                                        .equals(waiter.attributes().party()));
    }
}
