package io.fiberboot.internal.http;

import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.gate.Gate;
import io.fiberboot.internal.gate.GrantPolicy;
import io.fiberboot.internal.gate.PoolRoom;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/** One limit of a pool, for a host or for all. It keeps {@link PoolRoom} for others, which a nested call may use. */
final class PoolGate implements GrantPolicy<PoolTicket> {
    /** How long no room is kept after it has stalled the holders. Otherwise each of their nested calls would stall again. */
    private static final long STALL_MEMORY = TimeUnit.MINUTES.toNanos(1);

    final Gate<PoolTicket> gate = new Gate<>(this, System::nanoTime);

    private final PoolRoom room = new PoolRoom(System.nanoTime());
    private final StallReview review = new StallReview(this);
    /** Takes the pool's lock, and so cannot be asked under the gate's. */
    private final IntSupplier limit;

    private volatile int permits;
    private volatile long keepsRoomFrom = System.nanoTime();

    PoolGate(IntSupplier limit) {
        this.limit = limit;
    }

    /** Returns true if the ticket has its permit at once. */
    boolean offer(PoolTicket ticket) {
        readLimit();
        return gate.offer(ticket);
    }

    /** Returns when the ticket is granted or refused. Rather than fail, it takes what is kept for others. */
    void await(PoolTicket ticket, long deadline) throws InterruptedException {
        review.start();
        if (!ticket.await(deadline)) {
            gate.grantIfFree(ticket, _ -> true);
            gate.refuse(ticket);
        }
    }

    void readLimit() {
        permits = limit.getAsInt();
    }

    void giveUpRoom() {
        keepsRoomFrom = Deadlines.after(STALL_MEMORY);
    }

    boolean isHeldBy(Thread thread) {
        return gate.read(holders -> {
            for (int index = 0; index < holders.size(); index++) {
                if (holders.get(index).lease.thread == thread) {
                    return true;
                }
            }
            return false;
        });
    }

    boolean isUnused() {
        return gate.waiting() == 0 && gate.read(List::isEmpty);
    }

    @Override
    public int permits() {
        return permits;
    }

    @Override
    public int depthOf(PoolTicket ticket, List<PoolTicket> holders) {
        return ticket.isNested ? 1 : 0;
    }

    @Override
    public boolean mayGrant(PoolTicket ticket, List<PoolTicket> holders) {
        long now = System.nanoTime();
        return permits - holders.size() > room.due(ticket, holders, permits, now)
                || PoolRoom.isOnlyBackground(ticket, holders)
                || now - keepsRoomFrom < 0;
    }

    @Override
    public void granted(PoolTicket ticket, List<PoolTicket> holders, long now) {
        ticket.movedAt = now;
        room.granted(ticket, holders, permits, now);
    }

    @Override
    public void returned(PoolTicket ticket, long now) {
        room.returned(ticket, now);
    }
}
