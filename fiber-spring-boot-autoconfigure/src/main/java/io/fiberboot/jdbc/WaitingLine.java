package io.fiberboot.jdbc;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.NavigableSet;
import java.util.SequencedSet;
import java.util.TreeSet;

/** The waiting claims of one kind, both by depth and priority and by arrival. It is not thread-safe. */
final class WaitingLine {
    private static final Comparator<Claim> HIGHEST_FIRST = Comparator.<Claim>comparingInt(claim -> claim.depth)
            .thenComparingInt(claim -> claim.priority)
            .reversed()
            .thenComparingLong(claim -> claim.ticket);

    private final NavigableSet<Claim> byPriority = new TreeSet<>(HIGHEST_FIRST);
    private final SequencedSet<Claim> byArrival = new LinkedHashSet<>();

    /** Adds a claim, whose depth, priority and ticket must not change while it is here. */
    void add(Claim claim) {
        byPriority.add(claim);
        byArrival.add(claim);
    }

    void remove(Claim claim) {
        byPriority.remove(claim);
        byArrival.remove(claim);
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
