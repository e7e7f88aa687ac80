package io.fiberboot.internal.gate;

import io.fiberboot.internal.concurrent.Party;
import java.util.List;

/**
 * The permits of a pool that stay free for others: a {@link Reserve} that background work leaves, and the {@link Room} that
 * a route or a tenant leaves if it holds much. A {@link GrantPolicy} asks it, under the gate's lock.
 */
public final class PoolRoom {
    private final Reserve reserve;
    private final Room routes;
    private final Room tenants;

    public PoolRoom(long now) {
        reserve = new Reserve(now);
        routes = new Room(Party::route, now);
        tenants = new Room(Party::tenant, now);
    }

    /** Tells whether a ticket is below zero, and no holder is waiting for it. */
    public static boolean isBackground(Ticket ticket) {
        return ticket.priority < 0 && ticket.depth == 0;
    }

    /** Tells whether a ticket is background work and no holder is. Such work may always have one permit. */
    public static boolean isOnlyBackground(Ticket ticket, List<? extends Ticket> holders) {
        return isBackground(ticket) && holders.stream().noneMatch(PoolRoom::isBackground);
    }

    /** Returns how many permits a ticket has to leave free. */
    public int due(Ticket ticket, List<? extends Ticket> holders, int permits, long now) {
        if (isBackground(ticket)) {
            return reserve(permits, now);
        }
        return ticket.depth > 0 || permits - holders.size() > permits / Reserve.LARGEST_PART
                ? 0
                : Math.max(routes.due(ticket, holders, permits, now), tenants.due(ticket, holders, permits, now));
    }

    /** Returns how many permits background work leaves free. */
    public int reserve(int permits, long now) {
        return reserve.size(permits, now);
    }

    public void granted(Ticket ticket, List<? extends Ticket> holders, int permits, long now) {
        if (ticket.priority >= 0) {
            reserve.change(1, now);
            ticket.isOfSmallRoute = routes.granted(ticket, holders, permits, now);
            ticket.isOfSmallTenant = tenants.granted(ticket, holders, permits, now);
        }
    }

    public void returned(Ticket ticket, long now) {
        if (ticket.priority >= 0) {
            reserve.change(-1, now);
        }
        if (ticket.isOfSmallRoute) {
            routes.returned(now);
        }
        if (ticket.isOfSmallTenant) {
            tenants.returned(now);
        }
    }
}
