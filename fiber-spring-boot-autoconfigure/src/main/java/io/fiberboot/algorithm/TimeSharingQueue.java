package io.fiberboot.algorithm;

import static java.util.Objects.requireNonNull;

import io.fiberboot.algorithm.TimeShares.Turn;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.Ranking;
import io.fiberboot.internal.concurrent.Pace;
import io.fiberboot.internal.task.RuntimeContext;
import org.jspecify.annotations.Nullable;

/**
 * The queue of {@link SharedWork} and {@link WorkStealing}: the highest priority first, and among equals the fibers that
 * are {@linkplain FiberContext#isUnderWay under way}. One of those may hold a lock inside some library, and must not
 * queue with it behind a thousand new jobs. New work thus starts when a carrier has nothing else to do, as {@link EqualsOrder} has it. Before
 * that, equals take turns by tenant and route, through {@link PartyLines}. There are two exceptions, each of which gets a sixteenth of the time by {@link TimeShares}.
 *
 * <ul>
 *   <li><b>Lock boost.</b> A lock wakes one waiter, and all behind it wait until that one has run. So it goes first.
 *   <li><b>Minimum share.</b> The lower priorities take turns, so that a starved holder of a lock gets to free it.
 * </ul>
 *
 * <p>A poll may bring a companion, which is ordered together with this queue. Neither is thread-safe.
 */
final class TimeSharingQueue {
    private final Lanes boosted = new Lanes(this);
    private final Lanes answered = new Lanes(this);
    private final Lanes underWay = new Lanes(this);
    private final Lanes unstarted = new Lanes(this);
    private final TimeSharingQueue sequenceOwner;

    /** Null until the first fiber with a tenant or a route. A companion has none, as few fibers are pinned. */
    private @Nullable PartyLines parties;

    private long nextTicket;
    private int size;

    TimeSharingQueue() {
        sequenceOwner = this;
    }

    /** Creates a companion, which must be used under the same lock. */
    TimeSharingQueue(TimeSharingQueue companion) {
        sequenceOwner = companion.sequenceOwner;
    }

    void add(FiberContext fiber) {
        link(fiber, null);
        size++;
    }

    boolean reposition(FiberContext fiber) {
        Lane lane = Lanes.laneOf(fiber, this);
        if (lane != null) {
            link(fiber, lane);
        }
        return lane != null;
    }

    boolean remove(FiberContext fiber) {
        Lane lane = Lanes.laneOf(fiber, this);
        if (lane != null) {
            take(fiber);
        }
        return lane != null;
    }

    boolean isEmpty() {
        return size == 0;
    }

    long highestRank() {
        if (size == 0) {
            return Ranking.NONE;
        }
        Lane plain = Lane.higher(Lane.higher(answered.highest(), underWay.highest()), unstarted.highest());
        long highest = Math.max(plain == null ? Ranking.NONE : Ranks.of(plain.priority, Pace.ORDINARY), boostedRank());
        return parties == null ? highest : Math.max(highest, parties.highestRank());
    }

    private long boostedRank() {
        Lane boost = boosted.highest();
        return boost == null ? Ranking.NONE : Ranks.of(boost.priority, Pace.ORDINARY);
    }

    /** Tells whether the highest priority has several fibers, none of which is under way. */
    boolean isBacklogNext() {
        Lane fresh = unstarted.highest();
        if (fresh == null || fresh.size() < 2) {
            return false;
        }
        Lane begun = Lane.higher(boosted.highest(), highestUnderWay());
        return begun == null || begun.priority < fresh.priority;
    }

    /** Removes the fiber that should run next, and says what its turn is charged to. */
    @Nullable
    FiberContext poll(@Nullable TimeSharingQueue companion, TimeShares shares) {
        Lane boost = highestBoosted(companion, shares);
        Lane top = Lane.higher(highestUnboosted(), companion == null ? null : companion.highestUnboosted());
        Lane highest = Lane.higher(boost, top);
        if (highest == null) {
            return null;
        }
        Lane lower = Lane.older(
                oldestBelow(highest.priority), companion == null ? null : companion.oldestBelow(highest.priority));
        boolean mayPassHigher = !shares.boostedPastHigher;
        shares.boostedPastHigher = false;
        if (lower != null && shares.isShareDue()) {
            shares.beginTurn(Turn.SHARE);
            hadShare(lower.priority);
            if (companion != null) {
                companion.hadShare(lower.priority);
            }
            return isBoosted(lower) ? take(lower) : takeAt(lower.priority, companion);
        }
        Turn inOrder = lower == null ? Turn.UNCONTESTED : Turn.PASSING;
        if (boost != null && (boost.priority == highest.priority || mayPassHigher)) {
            shares.beginTurn(top == null || boost.priority > top.priority ? inOrder : Turn.BOOST);
            shares.boostedPastHigher = boost.priority < highest.priority;
            return take(boost);
        }
        shares.beginTurn(inOrder);
        return takeAt(highest.priority, companion);
    }

    /** Removes the next fiber of the highest priority among those above the rank. Nothing lower gets a share. */
    @Nullable
    FiberContext pollAbove(long rank, @Nullable TimeSharingQueue companion) {
        Lane boost = Lane.higher(boosted.highest(), companion == null ? null : companion.boosted.highest());
        Lane top = Lane.higher(highestUnboosted(), companion == null ? null : companion.highestUnboosted());
        Lane highest = Lane.higher(boost, top);
        if (highest == null) {
            return null;
        }
        FiberContext next = null;
        if (highest.priority > Ranks.priorityOf(rank)) {
            next = highest == boost ? highest.peek() : nextAt(highest.priority, companion);
        } else if (boost != null && Ranks.of(boost.priority, Pace.ORDINARY) > rank) {
            next = boost.peek();
        } else if (highest.priority == Ranks.priorityOf(rank)) {
            next = nextAbove(rank, highest.priority, companion);
        }
        return next == null ? null : take(next);
    }

    /** Returns what charges turns to parties, once there has been one. */
    @Nullable
    PartyLines parties() {
        return parties;
    }

    private void link(FiberContext fiber, @Nullable Lane from) {
        link(fiber, from, fiber.wokeFromLock() && !isBetterOffInItsLine(fiber));
    }

    /** From there a quick route's fiber overtakes, and a slow one's does not. The boosted lanes know no pace. */
    private boolean isBetterOffInItsLine(FiberContext fiber) {
        return Ranks.paceOf(RuntimeContext.partyOf(fiber).route()) != Pace.ORDINARY
                && fiber.properties().getEffectivePriority() >= Ranks.priorityOf(highestRank());
    }

    private void link(FiberContext fiber, @Nullable Lane from, boolean boost) {
        if (!boost && !RuntimeContext.partyOf(fiber).isNone() && sequenceOwner == this) {
            if (parties == null) {
                parties = new PartyLines(this);
            }
            parties.add(fiber, nextTicket++, from);
            return;
        }
        if (from != null && parties != null) {
            parties.forget(fiber, from);
        }
        Lanes lanes = boost ? boosted : EqualsOrder.lineOf(fiber, answered, underWay, unstarted);
        lanes.add(fiber, sequenceOwner.nextTicket++, from);
    }

    private @Nullable Lane highestBoosted(@Nullable TimeSharingQueue companion, TimeShares shares) {
        Lane boost = Lane.higher(boosted.highest(), companion == null ? null : companion.boosted.highest());
        if (boost == null || shares.mayBoost()) {
            return boost;
        }
        dropBoosts();
        if (companion != null) {
            companion.dropBoosts();
        }
        return null;
    }

    private void dropBoosts() {
        for (Lane lane = boosted.highest(); lane != null; lane = boosted.highest()) {
            link(requireNonNull(lane.peek()), lane, false);
        }
    }

    private @Nullable Lane highestUnboosted() {
        return Lane.higher(highestUnderWay(), unstarted.highest());
    }

    /** Fibers of a party count as under way here, as no other lane can tell when it is their turn. */
    private @Nullable Lane highestUnderWay() {
        Lane highest = Lane.higher(answered.highest(), underWay.highest());
        return parties == null ? highest : Lane.higher(highest, parties.lanes.highest());
    }

    private @Nullable Lane oldestBelow(int priority) {
        Lane oldest = Lane.older(
                Lane.older(boosted.oldestBelow(priority), answered.oldestBelow(priority)),
                Lane.older(underWay.oldestBelow(priority), unstarted.oldestBelow(priority)));
        return parties == null ? oldest : Lane.older(oldest, parties.lanes.oldestBelow(priority));
    }

    private static boolean isBoosted(Lane lane) {
        return lane.owner == ((TimeSharingQueue) lane.owner.queue).boosted;
    }

    /** Without this, one priority's old backlog would get every share, and those between it and the highest none. */
    private void hadShare(int priority) {
        boosted.hadShare(priority, sequenceOwner.nextTicket++);
        answered.hadShare(priority, sequenceOwner.nextTicket++);
        underWay.hadShare(priority, sequenceOwner.nextTicket++);
        unstarted.hadShare(priority, sequenceOwner.nextTicket++);
        if (parties != null) {
            parties.lanes.hadShare(priority, nextTicket++);
        }
    }

    private FiberContext takeAt(int priority, @Nullable TimeSharingQueue companion) {
        return take(nextAt(priority, companion));
    }

    private FiberContext nextAt(int priority, @Nullable TimeSharingQueue companion) {
        return requireNonNull(nextAbove(Ranking.NONE, priority, companion));
    }

    private @Nullable FiberContext nextAbove(long rank, int priority, @Nullable TimeSharingQueue companion) {
        Lane replied = Lane.higher(answered.at(priority), companion == null ? null : companion.answered.at(priority));
        Lane begun = Lane.higher(underWay.at(priority), companion == null ? null : companion.underWay.at(priority));
        Lane fresh = Lane.higher(unstarted.at(priority), companion == null ? null : companion.unstarted.at(priority));
        Lane judge = fresh != null ? fresh : replied != null ? replied : begun;
        FiberContext ofParty = parties == null ? null : parties.next(priority, rank, judge != null);
        return ofParty != null || judge == null || Ranks.of(priority, Pace.ORDINARY) <= rank
                ? ofParty
                : judge.order.choose(firstOf(replied), firstOf(begun), firstOf(fresh));
    }

    private static @Nullable FiberContext firstOf(@Nullable Lane lane) {
        return lane == null ? null : lane.peek();
    }

    private static FiberContext take(Lane lane) {
        return take(requireNonNull(lane.peek()));
    }

    private static FiberContext take(FiberContext fiber) {
        Lane lane = (Lane) requireNonNull(fiber.readyQueue());
        TimeSharingQueue queue = (TimeSharingQueue) lane.owner.queue;
        if (queue.parties != null) {
            queue.parties.forget(fiber, lane);
        }
        lane.owner.remove(fiber, lane);
        queue.size--;
        return fiber;
    }
}
