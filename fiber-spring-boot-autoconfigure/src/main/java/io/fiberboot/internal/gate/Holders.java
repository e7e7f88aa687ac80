package io.fiberboot.internal.gate;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberProperties;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntSupplier;

/** Those who have a gate's permits. Each inherits the priority of the highest waiter. The gate's lock guards them. */
final class Holders<T extends Ticket> implements IntSupplier {
    static final int NOBODY_WAITS = Integer.MIN_VALUE;

    private final ArrayList<T> tickets = new ArrayList<>();
    final List<T> view = Collections.unmodifiableList(tickets);
    /** Those whose effective priority has changed. They can be moved only when the lock is free. */
    private final Queue<FiberProperties> changed = new ConcurrentLinkedQueue<>();

    private volatile int highestWaiting = NOBODY_WAITS;

    int size() {
        return tickets.size();
    }

    /** After this, one {@link #add} needs no memory. */
    void makeRoom() {
        tickets.ensureCapacity(tickets.size() + 1);
    }

    void add(T ticket) {
        ticket.index = tickets.size();
        tickets.add(ticket);
    }

    /** Follows {@link #stopLending}, and needs no memory. */
    void remove(T ticket) {
        T last = tickets.removeLast();
        if (last != ticket) {
            last.index = ticket.index;
            tickets.set(ticket.index, last);
        }
    }

    /** Follows a change of the highest waiter's priority. */
    void lend(int highest) {
        int before = highestWaiting;
        if (highest != before) {
            highestWaiting = highest;
            for (T holder : tickets) {
                lendTo(holder, holder.inherits ? Math.max(highest, before) : highest);
            }
        }
    }

    void startLending(T holder) {
        lendTo(holder, highestWaiting);
    }

    private void lendTo(T holder, int lentNowOrBefore) {
        FiberContext context = holder.context;
        if (context == null || lentNowOrBefore == NOBODY_WAITS) {
            return;
        }
        // Also if that changes nothing now, as the holder may go on to lower its own priority.
        if (!holder.inherits) {
            context.properties().inheritFrom(this);
            holder.inherits = true;
        }
        // A notice sends a ready fiber behind its equals, so there is none without a change.
        if (lentNowOrBefore > context.properties().getPriority()) {
            changed.add(context.properties());
        }
    }

    void stopLending(T holder) {
        if (holder.inherits) {
            FiberProperties properties = requireNonNull(holder.context).properties();
            if (highestWaiting > properties.getPriority()) {
                changed.add(properties);
            }
            properties.stopInheritingFrom(this);
            holder.inherits = false;
        }
    }

    /** Call it with no lock held. */
    void notifyChanged() {
        for (FiberProperties holder = changed.poll(); holder != null; holder = changed.poll()) {
            holder.notifyInheritanceChanged();
        }
    }

    @Override
    public int getAsInt() {
        return highestWaiting;
    }
}
