package io.fiberboot.jdbc;

import io.fiberboot.internal.concurrent.FairLine;
import java.util.LinkedHashSet;
import java.util.NavigableSet;
import java.util.SequencedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The waiting claims of one kind, by depth and priority, by arrival and by tenant. It is not thread-safe. */
final class WaitingLine {

    private final NavigableSet<Claim> byPriority = new TreeSet<>(WaitingLine::compare);
    private final SequencedSet<Claim> byArrival = new LinkedHashSet<>();

    /** Null until a claim with a tenant has had to wait. From then on it knows all that wait. */
    private @Nullable FairLine<Claim> fair;

    private static int compare(Claim one, Claim other) {
        if (one.depth != other.depth) {
            return Integer.compare(other.depth, one.depth);
        }
        return one.priority != other.priority
                ? Integer.compare(other.priority, one.priority)
                : Long.compare(one.ticket, other.ticket);
    }

    /** Adds a claim, whose depth, priority and ticket must not change while it is here. */
    void add(Claim claim) {
        byPriority.add(claim);
        byArrival.add(claim);
        if (fair != null) {
            fair.add(claim, claim.priority, claim.tenant);
        } else if (claim.tenant != null && claim.depth == 0) {
            FairLine<Claim> created = new FairLine<>();
            byArrival.forEach(waiter -> created.add(waiter, waiter.priority, waiter.tenant));
            fair = created;
        }
    }

    void remove(Claim claim) {
        byPriority.remove(claim);
        byArrival.remove(claim);
        if (fair != null) {
            fair.remove(claim);
        }
    }

    /** Returns the claim whose turn it is among those with the priority of the given one. */
    Claim firstBeside(Claim claim) {
        return fair == null ? claim : fair.firstBeside(claim);
    }

    /** Begins to charge a claim's tenant for its connection. Call it before {@link #remove}. */
    void beginHold(Claim claim, long now) {
        if (fair != null) {
            fair.take(claim, claim.priority, claim.tenant, now);
        }
    }

    void endHold(Claim claim, long now) {
        if (fair != null) {
            fair.giveBack(claim, now);
        }
    }

    int highestPriority() {
        Claim first = highest();
        // Nested claims are ordered by depth first, and are few.
        return first.depth == 0
                ? first.priority
                : byArrival.stream().mapToInt(claim -> claim.priority).max().orElseThrow();
    }

    boolean isEmpty() {
        return byArrival.isEmpty();
    }

    Claim highest() {
        return byPriority.first();
    }

    Claim oldest() {
        return byArrival.getFirst();
    }

    Iterable<Claim> oldestFirst() {
        return byArrival;
    }
}
