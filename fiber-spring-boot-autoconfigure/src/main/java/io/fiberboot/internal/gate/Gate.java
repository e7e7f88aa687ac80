package io.fiberboot.internal.gate;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.SpinLock;
import io.fiberboot.fiber.WaitQueue;
import io.fiberboot.internal.concurrent.ExtraPlaces;
import io.fiberboot.internal.concurrent.Memory;
import io.fiberboot.internal.gate.Ticket.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Hands out the permits of one resource, to threads and fibers alike. No method blocks.
 *
 * <ol>
 *   <li>A higher priority goes first, and lower ones keep a sixteenth.
 *   <li>Equals share: tenants a priority, and routes a tenant.
 *   <li>A permit stays free if the {@link GrantPolicy} keeps it as room for others.
 *   <li>A holder inherits the priority of those who wait.
 *   <li>The oldest goes first, unless its route's callers are giving up. A ticket that a holder is waiting for goes before
 *       its equals.
 * </ol>
 *
 * @param <T> the resource's tickets
 */
public final class Gate<T extends Ticket> {
    /** At least one grant in this many goes to a lower priority, if one waits. */
    private static final int MINIMUM_SHARE = 16;

    private final GrantPolicy<T> policy;
    private final LongSupplier clock;
    private final Predicate<T> mayGrant;
    private final SpinLock lock = new SpinLock();
    private final Holders<T> holders = new Holders<>();
    private final WaitingContexts contexts = new WaitingContexts();
    private volatile int waiting;

    /** One for each depth. */
    @GuardedBy("lock")
    private final List<Line<T>> lines = new ArrayList<>();

    /** Those that have a place, and have not been offered yet. */
    @GuardedBy("lock")
    private final Set<T> reserved = new HashSet<>();

    private final ExtraPlaces extraPlaces = new ExtraPlaces(this::queued);

    @GuardedBy("lock")
    private long arrivals;

    @GuardedBy("lock")
    private int grantsPastLower;

    @GuardedBy("lock")
    private int lastShared = Integer.MAX_VALUE;

    /** The tickets that have been granted and have yet to be told. They are linked under the lock. */
    private volatile @Nullable Ticket firstGranted;

    @GuardedBy("lock")
    private @Nullable Ticket lastGranted;

    public Gate(GrantPolicy<T> policy, LongSupplier clock) {
        this.policy = policy;
        this.clock = clock;
        this.mayGrant = ticket -> policy.mayGrant(ticket, holders.view);
    }

    /** Returns the ticket with which a context is waiting at any gate, or null. */
    public static @Nullable Ticket ticketOf(FiberContext context) {
        return context.waitQueue() instanceof Gate<?>.WaitingContexts waiters ? waiters.ticketOf(context) : null;
    }

    // What a caller does.

    /**
     * Keeps a place for a ticket that will be offered, if the queue is to be bounded. Returns false if there is none.
     *
     * @param permits how many of all tickets count as having a permit
     */
    public boolean reserve(T ticket, int permits, int queueCapacity) {
        lock.lock();
        try {
            long excess = (long) holders.size() + waiting + reserved.size() - permits - queueCapacity;
            if (excess >= 0 && excess >= extraPlaces.placesFor(memberOf(ticket), queueCapacity, arrivals)) {
                return false;
            }
            arrivals++;
            return reserved.add(ticket);
        } finally {
            lock.unlock();
        }
    }

    @SuppressWarnings("GuardedBy") // Only reserve asks for extra places, and holds the lock meanwhile.
    private Stream<ExtraPlaces.Member> queued() {
        return Stream.concat(reserved.stream(), lines.stream().flatMap(Line::stream))
                .map(Gate::memberOf);
    }

    private static ExtraPlaces.Member memberOf(Ticket ticket) {
        FiberContext context = ticket.context;
        return new ExtraPlaces.Member(context == null ? 0 : context.properties().getPriority(), ticket.party);
    }

    /** Returns true if a new ticket has its permit. Otherwise it waits to be told, unless it has been released already. */
    public boolean offer(T ticket) {
        lock.lock();
        try {
            if (ticket.state != State.NEW) {
                return false;
            }
            reserved.remove(ticket);
            ticket.depth = policy.depthOf(ticket, holders.view);
            ticket.priority = ticket.presentPriority();
            // If a permit is free while others wait, they have to leave it, and perhaps for this one.
            if (holders.size() < policy.permits()
                    && ticket.priority >= highestBelow(Long.MAX_VALUE)
                    && (waiting == 0 || firstBelow(Long.MAX_VALUE) == null)
                    && mayGrant.test(ticket)) {
                grant(ticket);
                return true;
            }
            enqueue(ticket);
            grantToWaiters();
            return false;
        } finally {
            lock.unlock();
            tellOfChanges();
        }
    }

    /** Ends a ticket in whichever state it is. Any thread may call this, and more than once. */
    public void release(T ticket) {
        while (true) {
            lock.lock();
            try {
                end(ticket);
                grantToWaiters();
                return;
            } catch (OutOfMemoryError full) {
                // Each step can be repeated, and nobody else would pass the permit on.
            } finally {
                lock.unlock();
                tellOfChanges();
            }
            Memory.awaitSome();
        }
    }

    /** Ends a ticket that is still waiting, and wakes its caller. Returns false if it is not. */
    public boolean refuse(T ticket) {
        lock.lock();
        try {
            if (ticket.state != State.WAITING) {
                return false;
            }
            end(ticket);
        } finally {
            lock.unlock();
            tellOfChanges();
        }
        ticket.wake();
        release(ticket);
        return true;
    }

    /** Gives a waiting ticket a free permit out of turn, if the holders pass a test. */
    public void grantIfFree(T ticket, Predicate<List<T>> test) {
        lock.lock();
        try {
            if (ticket.state == State.WAITING && holders.size() < policy.permits() && test.test(holders.view)) {
                grant(ticket);
                grantToWaiters();
            }
        } finally {
            lock.unlock();
            tellOfChanges();
        }
    }

    /** Moves a waiting ticket if its priority has changed, or if it has turned out to be at least so deep. */
    public void reposition(T ticket, int depth) {
        lock.lock();
        try {
            if (ticket.state == State.WAITING
                    && (depth > ticket.depth || ticket.priority != ticket.presentPriority())) {
                dequeue(ticket);
                ticket.depth = Math.max(depth, ticket.depth);
                enqueue(ticket);
                grantToWaiters();
            }
        } finally {
            lock.unlock();
            tellOfChanges();
        }
    }

    /** Says who now works under a ticket's permit, or with null that nobody is known to. */
    public void handOver(T ticket, @Nullable FiberContext successor) {
        lock.lock();
        try {
            if (ticket.state == State.GRANTED) {
                holders.stopLending(ticket);
                ticket.context = successor;
                holders.startLending(ticket);
            }
        } finally {
            lock.unlock();
            tellOfChanges();
        }
    }

    /** Follows a change of what the policy says. */
    public void reconsider() {
        change(() -> {});
    }

    /** Changes the policy under the lock, and follows that. */
    public void change(Runnable change) {
        lock.lock();
        try {
            change.run();
            grantToWaiters();
        } finally {
            lock.unlock();
            tellOfChanges();
        }
    }

    // What can be read.

    /** Returns what a function that does not block makes of the holders, while nothing changes. */
    public <R extends @Nullable Object> R read(Function<List<T>, R> reader) {
        lock.lock();
        try {
            return reader.apply(holders.view);
        } finally {
            lock.unlock();
        }
    }

    public List<T> holders() {
        return read(List::copyOf);
    }

    /** Returns the waiters of at least the given depth that pass a test, the deepest first. */
    public List<T> waiters(int depth, Predicate<T> test) {
        lock.lock();
        try {
            return lines.reversed().stream()
                    .limit(Math.max(0, lines.size() - depth))
                    .flatMap(line -> line.stream().filter(test))
                    .toList();
        } finally {
            lock.unlock();
        }
    }

    public boolean anyWaiter(Predicate<T> test) {
        lock.lock();
        try {
            return lines.stream().anyMatch(line -> line.stream().anyMatch(test));
        } finally {
            lock.unlock();
        }
    }

    /** Returns the tickets with which some fibers are waiting here. */
    public List<T> waitingTicketsOf(List<Fiber<?>> fibers) {
        return fibers.stream()
                .flatMap(fiber -> Stream.ofNullable(contexts.ticketOf(fiber.context())))
                .toList();
    }

    /** Counts those that wait, and those that have reserved a place to. */
    public int withoutPermit() {
        lock.lock();
        try {
            return waiting + reserved.size();
        } finally {
            lock.unlock();
        }
    }

    public int waiting() {
        return waiting;
    }

    // Who goes next.

    @GuardedBy("lock")
    private void grantToWaiters() {
        while (waiting > 0 && holders.size() < policy.permits()) {
            T chosen = firstBelow(Long.MAX_VALUE);
            if (chosen == null) {
                break;
            }
            if (highestBelow(chosen.priority) == Line.NONE) {
                grantsPastLower = 0;
            } else if (++grantsPastLower >= MINIMUM_SHARE) {
                // The lower priorities take turns, or an old backlog at the bottom would get every share.
                T lower = firstBelow(Math.min(lastShared, chosen.priority));
                lower = lower != null ? lower : firstBelow(chosen.priority);
                if (lower != null) {
                    chosen = lower;
                    lastShared = lower.priority;
                    grantsPastLower = 0;
                }
            }
            grant(chosen);
        }
        holders.lend((int) Math.max(highestBelow(Long.MAX_VALUE), Holders.NOBODY_WAITS));
    }

    /** Returns the ticket that may be granted at the highest priority below the given one. Of equals, the deepest. */
    @GuardedBy("lock")
    private @Nullable T firstBelow(long priority) {
        T first = null;
        for (int depth = 0; depth < lines.size(); depth++) {
            long highest = lines.get(depth).highestBelow(priority);
            T next = highest == Line.NONE ? null : lines.get(depth).next((int) highest);
            first = next != null && (first == null || next.priority >= first.priority) ? next : first;
        }
        return first;
    }

    @GuardedBy("lock")
    private long highestBelow(long priority) {
        long highest = Line.NONE;
        for (int depth = 0; waiting > 0 && depth < lines.size(); depth++) {
            highest = Math.max(highest, lines.get(depth).highestBelow(priority));
        }
        return highest;
    }

    // The transitions.

    @GuardedBy("lock")
    private Line<T> lineOf(T ticket) {
        while (lines.size() <= ticket.depth) {
            lines.add(new Line<>(mayGrant));
        }
        return lines.get(ticket.depth);
    }

    @GuardedBy("lock")
    @SuppressWarnings("NonAtomicVolatileUpdate") // Written under the lock, and volatile only for readers.
    private void enqueue(T ticket) {
        ticket.state = State.WAITING;
        waiting++;
        // A promoter stores the priority and then reads the link; this stores the link and then reads the priority.
        contexts.link(ticket);
        ticket.priority = ticket.presentPriority();
        ticket.arrival = arrivals++;
        lineOf(ticket).add(ticket);
    }

    @GuardedBy("lock")
    @SuppressWarnings("NonAtomicVolatileUpdate")
    private void dequeue(T ticket) {
        lineOf(ticket).remove(ticket);
        contexts.unlink(ticket);
        waiting--;
    }

    @GuardedBy("lock")
    private void grant(T ticket) {
        holders.makeRoom();
        lineOf(ticket).beginHold(ticket);
        if (ticket.state == State.WAITING) {
            dequeue(ticket);
            if (lastGranted == null) {
                firstGranted = ticket;
            } else {
                lastGranted.nextGranted = ticket;
            }
            lastGranted = ticket;
        }
        ticket.grantedAt = clock.getAsLong();
        holders.add(ticket);
        policy.granted(ticket, holders.view, ticket.grantedAt);
        ticket.state = State.GRANTED;
        holders.startLending(ticket);
    }

    @GuardedBy("lock")
    private void end(T ticket) {
        if (ticket.state == State.NEW) {
            reserved.remove(ticket);
        } else if (ticket.state == State.WAITING) {
            dequeue(ticket);
        } else if (ticket.state == State.GRANTED) {
            holders.stopLending(ticket);
            holders.remove(ticket);
            long now = clock.getAsLong();
            lineOf(ticket).endHold(ticket, now);
            policy.returned(ticket, now);
        }
        ticket.state = State.ENDED;
    }

    /** Does what must not be done under the lock. Whoever has just held that calls this, and may do another's part too. */
    private void tellOfChanges() {
        for (Ticket granted; firstGranted != null && (granted = pollGranted()) != null; ) {
            granted.granted();
        }
        holders.notifyChanged();
    }

    private @Nullable Ticket pollGranted() {
        lock.lock();
        try {
            Ticket first = firstGranted;
            if (first != null) {
                firstGranted = first.nextGranted;
                lastGranted = first == lastGranted ? null : lastGranted;
                first.nextGranted = null;
            }
            return first;
        } finally {
            lock.unlock();
        }
    }

    /** Where a waiter hears of a change of its priority, and how its ticket is found. The lock guards it. */
    private final class WaitingContexts extends WaitQueue {
        private final Map<FiberContext, T> tickets = new HashMap<>();

        void link(T ticket) {
            FiberContext context = ticket.context;
            if (context != null) {
                try {
                    tickets.put(context, ticket);
                    context.waitLink(this);
                } catch (IllegalStateException cancelledOrLinkedElsewhere) {
                    // It waits all the same, and only hears of no promotion.
                }
            }
        }

        void unlink(T ticket) {
            FiberContext context = ticket.context;
            if (context != null && tickets.remove(context, ticket) && context.waitQueue() == this) {
                context.waitUnlink();
            }
        }

        @Nullable
        T ticketOf(FiberContext context) {
            lock.lock();
            try {
                return tickets.get(context);
            } finally {
                lock.unlock();
            }
        }

        @Override
        protected void propertyChange(FiberContext waiter) {
            T ticket = ticketOf(waiter);
            if (ticket != null) {
                reposition(ticket, 0);
            }
        }
    }
}
