package io.fiberboot.internal.gate;

import static java.util.Objects.requireNonNull;

import io.fiberboot.internal.concurrent.FairShares;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.NavigableSet;
import java.util.SequencedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The waiting tickets of one depth. Within a priority, parties get {@link FairShares} of the time that permits are held,
 * and each goes in order of arrival. It is not thread-safe.
 */
final class Line<T extends Ticket> {
    private static final Comparator<Ticket> HIGHEST_FIRST = (one, other) -> one.priority != other.priority
            ? Integer.compare(other.priority, one.priority)
            : Long.compare(one.arrival, other.arrival);

    private final NavigableSet<T> byPriority = new TreeSet<>(HIGHEST_FIRST);
    private final SequencedSet<T> byArrival = new LinkedHashSet<>();
    private final FairShares<SequencedSet<T>> shares = new FairShares<>(LinkedHashSet::new);
    private final Predicate<FairShares<SequencedSet<T>>.Account> mayGrant;

    Line(Predicate<T> mayGrant) {
        this.mayGrant = account -> mayGrant.test(account.queue.getFirst());
    }

    /** Adds a ticket, whose priority and arrival must not change while it is here. */
    void add(T ticket) {
        var account = shares.open(ticket.priority, ticket.party);
        ticket.account = account;
        account.queue.add(ticket);
        account.setWaiting(true);
        byPriority.add(ticket);
        byArrival.add(ticket);
    }

    /** Needs no memory. */
    @SuppressWarnings("unchecked")
    void remove(T ticket) {
        byPriority.remove(ticket);
        byArrival.remove(ticket);
        var account = (FairShares<SequencedSet<T>>.Account) ticket.account;
        if (account != null && account.queue.remove(ticket)) {
            account.setWaiting(!account.queue.isEmpty());
        }
    }

    /** Begins to charge a ticket's party for its permit. For one that has waited, call it before {@link #remove}. */
    void beginHold(T ticket) {
        FairShares<?>.Account account = ticket.account;
        if (account == null) {
            account = shares.open(ticket.priority, ticket.party);
            ticket.account = account;
        }
        ticket.estimate = account.begin();
    }

    void endHold(T ticket, long now) {
        requireNonNull(ticket.account).end(ticket.estimate, now - ticket.grantedAt);
    }

    /** Returns the ticket whose turn it is among those that have the priority of the given one and may be granted. */
    @Nullable
    T firstBeside(T ticket) {
        var account = shares.first(ticket.priority, mayGrant);
        if (account == null) {
            return null;
        }
        T oldest = account.queue.getFirst();
        if (oldest.attributes.yieldsToNewer()) {
            for (T newest : account.queue.reversed()) {
                if (newest.attributes.route() == oldest.attributes.route()) {
                    return newest;
                }
            }
        }
        return oldest;
    }

    boolean isEmpty() {
        return byArrival.isEmpty();
    }

    T highest() {
        return byPriority.first();
    }

    SequencedSet<T> oldestFirst() {
        return byArrival;
    }
}
