package io.fiberboot.internal.concurrent;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * Says whose turn it is among the waiters of one priority, for something that is held for a while, such as a permit.
 * Tenants get {@link FairShares} of the time that it is held. It is not thread-safe.
 */
public final class FairLine<T> {
    private final FairShares<SequencedSet<T>> shares = new FairShares<>(LinkedHashSet::new);
    private final Map<T, Waiter<T>> waiters = new HashMap<>();
    private final Map<T, Holder<T>> holders = new HashMap<>();

    private record Waiter<T>(FairShares<SequencedSet<T>>.Account account, int priority) {}

    private record Holder<T>(FairShares<SequencedSet<T>>.Account account, double estimate, long since) {}

    /** Puts an item behind its tenant's others of that priority, and takes it from where it was. */
    public void add(T item, int priority, @Nullable Tenant tenant) {
        remove(item);
        var account = shares.open(priority, tenant);
        waiters.put(item, new Waiter<>(account, priority));
        account.queue.add(item);
        account.setWaiting(true);
    }

    public void remove(T item) {
        Waiter<T> waiter = waiters.remove(item);
        if (waiter != null) {
            waiter.account.queue.remove(item);
            waiter.account.setWaiting(!waiter.account.queue.isEmpty());
        }
    }

    /** Returns the waiter whose turn it is among those with the priority of the given one. */
    public T firstBeside(T item) {
        Waiter<T> waiter = waiters.get(item);
        return waiter == null
                ? item
                : requireNonNull(shares.first(waiter.priority)).queue.getFirst();
    }

    /** Makes an item a holder, whether or not it has waited. The priority counts only if it has not. */
    public void take(T item, int priority, @Nullable Tenant tenant, long now) {
        Waiter<T> waiter = waiters.get(item);
        var account = waiter != null ? waiter.account : shares.open(priority, tenant);
        holders.put(item, new Holder<>(account, account.begin(), now));
        remove(item);
    }

    public void giveBack(T item, long now) {
        Holder<T> holder = holders.remove(item);
        if (holder != null) {
            holder.account.end(holder.estimate, now - holder.since);
        }
    }
}
