package io.fiberboot.internal.gate;

import static java.util.Objects.requireNonNull;

import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.FairShares;
import io.fiberboot.internal.concurrent.NewestFirst;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.NavigableSet;
import java.util.SequencedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The waiting tickets of one depth. Within a priority, parties get {@link FairShares} of the time that permits are held,
 * and each goes in order of arrival or {@link NewestFirst}. It is not thread-safe.
 */
final class Line<T extends Ticket> {
    /** Lower than any priority. */
    static final long NONE = Long.MIN_VALUE;

    /** So many parties are asked whether they may have a free permit. Thousands of tenants may all have to leave it. */
    private static final int MOST_ASKED = 31;

    private static final Function<Ticket, CallAttributes> ATTRIBUTES = Ticket::attributes;
    private static final Comparator<Ticket> HIGHEST_FIRST = (one, other) -> one.priority != other.priority
            ? Integer.compare(other.priority, one.priority)
            : Long.compare(one.arrival, other.arrival);

    private final NavigableSet<Ticket> byPriority = new TreeSet<>(HIGHEST_FIRST);
    /** Stands for the end of a priority in a search. */
    private final Ticket bound = new Ticket(null, false);

    private final FairShares<SequencedSet<T>> shares = new FairShares<>(LinkedHashSet::new);
    private final Predicate<FairShares<SequencedSet<T>>.Account> mayGrant;
    private long grants;

    Line(Predicate<T> mayGrant) {
        this.mayGrant = account -> mayGrant.test(account.queue.getFirst());
        bound.arrival = Long.MAX_VALUE;
    }

    /** Adds a ticket, whose priority and arrival must not change while it is here. */
    void add(T ticket) {
        var account = shares.open(ticket.priority, ticket.party);
        ticket.account = account;
        account.queue.add(ticket);
        account.setWaiting(true);
        byPriority.add(ticket);
    }

    /** Needs no memory. */
    @SuppressWarnings("unchecked")
    void remove(T ticket) {
        byPriority.remove(ticket);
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
        grants++;
    }

    void endHold(T ticket, long now) {
        requireNonNull(ticket.account).end(ticket.estimate, now - ticket.grantedAt);
    }

    /** Returns the ticket whose turn it is among those of a priority that may be granted. */
    @Nullable
    T next(int priority) {
        var account = shares.first(priority, mayGrant, MOST_ASKED);
        return account == null ? null : NewestFirst.choose(account.queue, ATTRIBUTES, grants);
    }

    /** Returns the highest priority here that is below the given one, or {@link #NONE}. */
    long highestBelow(long priority) {
        Ticket highest;
        if (priority > Integer.MAX_VALUE) {
            highest = byPriority.isEmpty() ? null : byPriority.first();
        } else {
            bound.priority = (int) priority;
            highest = byPriority.higher(bound);
        }
        return highest == null ? NONE : highest.priority;
    }

    /** Returns the tickets by priority, and then by arrival. */
    @SuppressWarnings("unchecked")
    Stream<T> stream() {
        return byPriority.stream().map(ticket -> (T) ticket);
    }
}
