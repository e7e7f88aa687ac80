package io.fiberboot.jdbc;

import java.util.LinkedHashSet;
import java.util.NavigableSet;
import java.util.SequencedSet;
import java.util.TreeSet;

/** The waiting claims of one kind, both by depth and priority and by arrival. It is not thread-safe. */
final class WaitingLine {

    private final NavigableSet<Claim> byPriority = new TreeSet<>(WaitingLine::compare);
    private final SequencedSet<Claim> byArrival = new LinkedHashSet<>();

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
