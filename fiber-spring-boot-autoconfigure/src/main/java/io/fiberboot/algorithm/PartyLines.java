package io.fiberboot.algorithm;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.Ranking;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.FairShares;
import io.fiberboot.internal.concurrent.NewestFirst;
import io.fiberboot.internal.concurrent.Pace;
import io.fiberboot.internal.concurrent.Party;
import io.fiberboot.internal.task.RuntimeContext;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The fibers of a {@link TimeSharingQueue} that have a tenant or a route. They are in {@link #lanes}, which rank them against other
 * priorities, and in their party's line, which decides among equals. It is not thread-safe.
 */
@SuppressWarnings("UnnecessaryLambda") // In a field a lambda is linked before the heap can be full.
final class PartyLines {
    private static final Supplier<Line> NEW_LINE = Line::new;
    private static final Function<FiberContext, CallAttributes> ATTRIBUTES = RuntimeContext::attributesOf;
    private static final Predicate<FairShares<Line>.Account> IS_QUICK = account -> account.queue.pace == Pace.QUICK;
    private static final Predicate<FairShares<Line>.Account> IS_NOT_SLOW = account -> account.queue.pace != Pace.SLOW;

    final Lanes lanes;

    private final FairShares<Line> shares = new FairShares<>(NEW_LINE);

    PartyLines(TimeSharingQueue queue) {
        lanes = new Lanes(queue);
    }

    /** One party's fibers of one priority. */
    static final class Line {
        private final SequencedSet<FiberContext> answered = new LinkedHashSet<>(2);
        private final SequencedSet<FiberContext> begun = new LinkedHashSet<>(2);
        private final SequencedSet<FiberContext> fresh = new LinkedHashSet<>(2);
        private final EqualsOrder order = new EqualsOrder();
        /** What its lane counts it as, or null while it is empty. */
        private @Nullable Pace pace;

        private long turns;

        private void add(FiberContext fiber) {
            (fiber.wokeFromLock() ? answered : EqualsOrder.lineOf(fiber, answered, begun, fresh)).add(fiber);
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
            FiberContext unstarted = fresh.isEmpty() ? null : NewestFirst.choose(fresh, ATTRIBUTES, turns++);
            return order.choose(firstOf(answered), firstOf(begun), unstarted);
        }

        /** Follows a change of its fibers, and with that any change of its route's pace. */
        private void recount(Lane lane, Party party) {
            count(lane, -1);
            pace = isEmpty() ? null : Ranks.paceOf(party.route());
            count(lane, 1);
        }

        private void count(Lane lane, int difference) {
            lane.lines += pace != null ? difference : 0;
            lane.quickLines += pace == Pace.QUICK ? difference : 0;
            lane.slowLines += pace == Pace.SLOW ? difference : 0;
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
            Lane lane = (Lane) requireNonNull(fiber.readyQueue());
            var account = shares.open(lane.priority, RuntimeContext.partyOf(fiber));
            account.queue.add(fiber);
            account.setWaiting(true);
            account.queue.recount(lane, account.party);
        } catch (OutOfMemoryError full) {
            // It is linked, so the queue must count it.
        }
    }

    /** Takes a fiber out of its party's line, if its lane is one of these. */
    void forget(FiberContext fiber, Lane lane) {
        var account = lane.owner == lanes ? shares.find(lane.priority, RuntimeContext.partyOf(fiber)) : null;
        if (account != null) {
            account.queue.remove(fiber);
            account.setWaiting(!account.queue.isEmpty());
            account.queue.recount(lane, account.party);
            var others = lane.size() == 1 ? shares.find(lane.priority, Party.NONE) : null;
            if (others != null) {
                others.setWaiting(false); // Nobody competes with them now.
            }
        }
    }

    long highestRank() {
        Lane lane = lanes.highest();
        if (lane == null) {
            return Ranking.NONE;
        }
        return Ranks.of(
                lane.priority,
                lane.quickLines > 0 ? Pace.QUICK : lane.lines > lane.slowLines ? Pace.ORDINARY : Pace.SLOW);
    }

    /**
     * Returns the fiber whose turn it is among those above the rank, or null if it is that of the fibers with no party.
     *
     * @param othersWait whether there are such fibers of the priority
     */
    @Nullable
    FiberContext next(int priority, long rank, boolean othersWait) {
        Lane lane = lanes.at(priority);
        boolean contested = lane != null && othersWait;
        var others = contested ? shares.open(priority, Party.NONE) : shares.find(priority, Party.NONE);
        if (others != null) {
            others.setWaiting(contested);
        }
        if (lane == null || Ranks.of(priority, Pace.QUICK) <= rank) {
            return null;
        }
        boolean any = Ranks.of(priority, Pace.SLOW) > rank;
        var first = any
                ? shares.first(priority)
                : shares.first(
                        priority, Ranks.of(priority, Pace.ORDINARY) > rank ? IS_NOT_SLOW : IS_QUICK, Integer.MAX_VALUE);
        if (first == null) {
            return any ? lane.peek() : null;
        }
        return first.party.isNone() ? null : first.queue.next();
    }

    /** Returns the account that a turn of the fiber is charged to, or null if no party competes at its priority. */
    FairShares<Line>.@Nullable Account accountOf(FiberContext fiber) {
        int priority = fiber.properties().getEffectivePriority();
        return !RuntimeContext.partyOf(fiber).isNone() || shares.isInUse(priority)
                ? shares.open(priority, RuntimeContext.partyOf(fiber))
                : null;
    }
}
