package io.fiberboot.internal.gate;

import io.fiberboot.internal.concurrent.Party;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Has a route, or a tenant, that holds a fifth of a pool leave up to another fifth to others who have lately come and hold less.
 * Alone, it leaves nothing. The gate's lock guards it.
 */
final class Room {
    /** Longer than the interval of a health probe. */
    private static final long MEMORY = TimeUnit.MINUTES.toNanos(1);

    private final Function<Party, @Nullable Object> owner;
    /** Follows what the small owners hold. */
    private final Reserve reserve;

    // The latest two owners that came while they held little. Whoever asks, one of them is somebody else.
    private Arrival latest = new Arrival();
    private Arrival earlier = new Arrival();

    private static final class Arrival {
        @Nullable
        Object owner;

        int priority = Integer.MIN_VALUE;
        long at;
    }

    /** Takes what gives a party's route, or what gives its tenant. */
    Room(Function<Party, @Nullable Object> owner, long now) {
        this.owner = owner;
        this.reserve = new Reserve(now);
    }

    /** Returns how many permits the ticket has to leave free. */
    int due(Ticket ticket, List<? extends Ticket> holders, int permits, long now) {
        Arrival other = Objects.equals(latest.owner, owner.apply(ticket.party)) ? earlier : latest;
        boolean isDue = other.priority >= ticket.priority
                && now - other.at < MEMORY
                && isLarge(owner.apply(ticket.party), ticket, holders, permits)
                && !isLarge(other.owner, ticket, holders, permits);
        return isDue ? Math.min(reserve.size(permits, now), permits / Reserve.LARGEST_PART) : 0;
    }

    /** Takes note of a grant, and returns true if {@link #returned} is due for it. */
    boolean granted(Ticket ticket, List<? extends Ticket> holders, int permits, long now) {
        Object own = owner.apply(ticket.party);
        if (isLarge(own, ticket, holders, permits)) {
            return false;
        }
        if (!Objects.equals(latest.owner, own)) {
            Arrival reused = earlier;
            earlier = latest;
            latest = reused;
            latest.owner = own;
        }
        latest.priority = ticket.priority;
        latest.at = now;
        reserve.change(1, now);
        return true;
    }

    void returned(long now) {
        reserve.change(-1, now);
    }

    /**
     * Tells whether an owner has a fifth of the permits, not counting the ticket's. Its background work does not count
     * either, or its own urgent calls could not have the reserve which that work leaves for them.
     */
    private boolean isLarge(@Nullable Object own, Ticket ticket, List<? extends Ticket> holders, int permits) {
        int missing = Math.max(1, permits / Reserve.LARGEST_PART);
        for (int index = 0; index < holders.size() && missing > 0; index++) {
            Ticket holder = holders.get(index);
            missing -=
                    holder != ticket && holder.priority >= 0 && Objects.equals(own, owner.apply(holder.party)) ? 1 : 0;
        }
        return missing == 0;
    }
}
