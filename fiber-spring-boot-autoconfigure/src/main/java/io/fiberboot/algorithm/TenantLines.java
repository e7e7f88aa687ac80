package io.fiberboot.algorithm;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.concurrent.FairShares;
import io.fiberboot.internal.concurrent.Party;
import io.fiberboot.internal.task.RuntimeContext;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The fibers of a {@link TimeSharingQueue} that have a tenant. They are in {@link #lanes}, which rank them against other
 * priorities, and in their tenant's line, which decides among equals. It is not thread-safe.
 */
final class TenantLines {
    private static final Supplier<Line> NEW_LINE = Line::new;

    final Lanes lanes;

    private final FairShares<Line> shares = new FairShares<>(NEW_LINE);

    TenantLines(TimeSharingQueue queue) {
        lanes = new Lanes(queue);
    }

    /** One tenant's fibers of one priority. */
    static final class Line {
        private final SequencedSet<FiberContext> answered = new LinkedHashSet<>(2);
        private final SequencedSet<FiberContext> begun = new LinkedHashSet<>(2);
        private final SequencedSet<FiberContext> fresh = new LinkedHashSet<>(2);
        private final EqualsOrder order = new EqualsOrder();

        private void add(FiberContext fiber) {
            EqualsOrder.lineOf(fiber, answered, begun, fresh).add(fiber);
        }

        private void remove(FiberContext fiber) {
            if (!answered.remove(fiber) && !begun.remove(fiber) && fresh.remove(fiber) && fresh.isEmpty()) {
                order.allStarted();
            }
        }

        private boolean isEmpty() {
            return answered.isEmpty() && begun.isEmpty() && fresh.isEmpty();
        }

        private FiberContext next() {
            return order.choose(firstOf(answered), firstOf(begun), firstOf(fresh));
        }

        private static @Nullable FiberContext firstOf(SequencedSet<FiberContext> fibers) {
            return fibers.isEmpty() ? null : fibers.getFirst();
        }
    }

    /** If memory runs out, the fiber may be in its lane alone, and {@link #next} finds it there in the end. */
    void add(FiberContext fiber, long ticket, @Nullable Lane from) {
        if (from != null) {
            forget(fiber, from);
        }
        lanes.add(fiber, ticket, from);
        try {
            var account = shares.open(((Lane) requireNonNull(fiber.readyQueue())).priority, RuntimeContext.partyOf(fiber));
            account.queue.add(fiber);
            account.setWaiting(true);
        } catch (OutOfMemoryError full) {
            // It is linked, so the queue must count it.
        }
    }

    /** Takes a fiber out of its tenant's line, if its lane is one of these. */
    void forget(FiberContext fiber, Lane lane) {
        var account = lane.owner == lanes ? shares.find(lane.priority, RuntimeContext.partyOf(fiber)) : null;
        if (account != null) {
            account.queue.remove(fiber);
            account.setWaiting(!account.queue.isEmpty());
            var others = lane.size() == 1 ? shares.find(lane.priority, Party.NONE) : null;
            if (others != null) {
                others.setWaiting(false); // Nobody competes with them now.
            }
        }
    }

    /**
     * Returns the fiber whose turn it is, or null if it is that of the fibers with no tenant.
     *
     * @param othersWait whether there are such fibers of the priority
     */
    @Nullable
    FiberContext next(int priority, boolean othersWait) {
        Lane lane = lanes.at(priority);
        boolean contested = lane != null && othersWait;
        var others = contested ? shares.open(priority, Party.NONE) : shares.find(priority, Party.NONE);
        if (others != null) {
            others.setWaiting(contested);
        }
        if (lane == null) {
            return null;
        }
        var first = shares.first(priority);
        if (first == null) {
            return lane.peek();
        }
        return first.party.isNone() ? null : first.queue.next();
    }

    /** Returns the account that a turn of the fiber is charged to, or null if no tenant competes at its priority. */
    FairShares<Line>.@Nullable Account accountOf(FiberContext fiber) {
        int priority = fiber.properties().getEffectivePriority();
        return !RuntimeContext.partyOf(fiber).isNone() || shares.isInUse(priority) ? shares.open(priority, RuntimeContext.partyOf(fiber)) : null;
    }
}
