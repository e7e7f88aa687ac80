package io.fiberboot.internal.concurrent;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Shares something among the {@linkplain Party parties} of each priority, with start-time fair queueing. Each party has a
 * tag, which a use advances by its length over the party's weight, and the lowest tag goes next. A tenant's weight is divided
 * among those of its routes that are at work. It is not thread-safe.
 *
 * <p>A party that comes starts at the virtual time, which is where everybody would be if all were served at once. So
 * it has saved no credit. One that goes is forgotten as soon as that time has reached its tag.
 *
 * <p>The length of a use is known only at its end. Until then it counts as long as the last, or else one party would
 * get all that is free at one moment.
 *
 * @param <Q> what holds one party's waiters
 */
public final class FairShares<Q> {
    /** Beyond this and the number of busy parties, the smallest debts of idle ones are forgiven. */
    private static final int SPARE_ACCOUNTS = 256;

    private final Map<Integer, Level> levels = new HashMap<>();
    private final Supplier<Q> newQueue;

    public FairShares(Supplier<Q> newQueue) {
        this.newQueue = newQueue;
    }

    /** Returns a party's account, which the caller then has wait or begin a use. */
    public Account open(int priority, Party party) {
        Level level = levels.get(priority);
        if (level == null) {
            level = new Level(priority);
            levels.put(priority, level);
        }
        return level.open(party);
    }

    public @Nullable Account find(int priority, Party party) {
        Level level = levels.get(priority);
        return level == null ? null : level.accounts.get(party);
    }

    /** Returns the waiting account whose turn it is. */
    public @Nullable Account first(int priority) {
        Level level = levels.get(priority);
        return level == null ? null : level.waiting.peek();
    }

    /** Returns the first waiting account that passes a test, among at most so many from near the front. */
    public @Nullable Account first(int priority, Predicate<Account> test, int mostTested) {
        Level level = levels.get(priority);
        return level == null ? null : level.waiting.first(test, mostTested);
    }

    /** Tells whether any party waits, is served or is in debt at the priority. */
    public boolean isInUse(int priority) {
        return levels.containsKey(priority);
    }

    /** Counts the accounts of all priorities. */
    public int size() {
        return levels.values().stream().mapToInt(level -> level.accounts.size()).sum();
    }

    /** One party at one priority. */
    public final class Account {
        public final Q queue = newQueue.get();

        public final Party party;

        private final Level level;
        private final TenantShare share;
        private double tag;

        /** The part of the tag that stands for uses which have not ended. */
        private double estimated;

        private long lastNanos;
        private long ticket;
        private int uses;
        private @Nullable ByTag heap;
        private int index;

        private Account(Level level, Party party, TenantShare share) {
            this.level = level;
            this.party = party;
            this.share = share;
        }

        /** Says whether its queue has anybody. */
        public void setWaiting(boolean waiting) {
            if (waiting == (heap == level.waiting)) {
                return;
            }
            if (waiting) {
                level.waiting.reserve();
                tag = Math.max(tag, level.virtualTime);
                ticket = level.tickets++;
                moveTo(level.waiting);
            } else {
                moveTo(null);
                level.rest(this);
            }
        }

        /** Begins a use, and returns what {@link #end} takes. */
        public double begin() {
            if (heap == level.waiting) {
                level.virtualTime = Math.max(level.virtualTime, tag - estimated);
            } else {
                moveTo(null);
                tag = Math.max(tag, level.virtualTime);
            }
            followWeight();
            double estimate = (double) (lastNanos > 0 ? lastNanos : level.lastNanos) / weight();
            uses++;
            level.uses++;
            estimated += estimate;
            advance(estimate);
            return estimate;
        }

        public void end(double estimate, long nanos) {
            lastNanos = Math.max(1, nanos);
            level.lastNanos = lastNanos;
            uses--;
            level.uses--;
            estimated = uses == 0 ? 0 : estimated - estimate;
            advance((double) lastNanos / weight() - estimate);
            level.virtualTime += (double) lastNanos / level.weights;
            level.rest(this);
        }

        private void followWeight() {
            Tenant tenant = party.tenant();
            int present = tenant == null ? 1 : tenant.weight();
            level.weights += present - share.weight;
            share.weight = present;
        }

        private double weight() {
            return (double) share.weight / share.accounts;
        }

        private void advance(double distance) {
            tag += distance;
            if (heap != null) {
                heap.update(this);
            }
        }

        private void moveTo(@Nullable ByTag next) {
            if (heap != null) {
                heap.remove(this);
            }
            heap = next;
            if (next != null) {
                next.add(this);
            }
        }
    }

    /** What the accounts of one tenant at one priority have in common. */
    private static final class TenantShare {
        int weight;
        int accounts;
    }

    private final class Level {
        final Integer priority;
        final Map<Party, Account> accounts = new HashMap<>();
        final Map<@Nullable Tenant, TenantShare> tenants = new HashMap<>();
        final ByTag waiting = new ByTag();

        /** Those that neither wait nor are served, but have had more than their share. */
        final ByTag inDebt = new ByTag();

        double virtualTime;
        long weights;
        long lastNanos = 1;
        long tickets;
        int uses;

        Level(Integer priority) {
            this.priority = priority;
        }

        Account open(Party party) {
            Account account = accounts.get(party);
            if (account == null) {
                TenantShare share = tenants.get(party.tenant());
                if (share == null) {
                    share = new TenantShare();
                    tenants.put(party.tenant(), share);
                }
                account = new Account(this, party, share);
                inDebt.reserve(accounts.size() + 1); // So that leaving needs no memory.
                accounts.put(party, account);
                share.accounts++;
                account.followWeight();
            }
            return account;
        }

        /** Lets an account go if it has nothing left to do, and forgets the debts that are paid. */
        void rest(Account account) {
            if (account.heap == null && account.uses == 0) {
                account.moveTo(inDebt);
            }
            if (uses == 0 && waiting.peek() == null) {
                levels.remove(priority);
                return;
            }
            int mostInDebt = SPARE_ACCOUNTS + waiting.size() + uses;
            for (Account paid;
                    (paid = inDebt.peek()) != null && (paid.tag <= virtualTime || inDebt.size() > mostInDebt); ) {
                paid.moveTo(null);
                accounts.remove(paid.party);
                if (--paid.share.accounts == 0) {
                    tenants.remove(paid.party.tenant());
                    weights -= paid.share.weight;
                }
            }
        }
    }

    private final class ByTag extends IndexedHeap<Account> {
        @Override
        protected boolean precedes(Account one, Account other) {
            return one.tag < other.tag || (one.tag == other.tag && one.ticket < other.ticket);
        }

        @Override
        protected int indexOf(Account account) {
            return account.index;
        }

        @Override
        protected void setIndex(Account account, int index) {
            account.index = index;
        }
    }
}
