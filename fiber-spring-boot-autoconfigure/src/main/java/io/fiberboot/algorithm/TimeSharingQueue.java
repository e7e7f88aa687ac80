package io.fiberboot.algorithm;

import static java.util.Objects.requireNonNull;

import io.fiberboot.algorithm.TimeShares.Turn;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.Ranking;
import org.jspecify.annotations.Nullable;

/**
 * The queue of {@link SharedWork} and {@link WorkStealing}: the highest priority first, and among equals the fibers that
 * are {@linkplain FiberContext#isUnderWay under way}. One of those may hold a lock inside some library, and must not
 * queue with it behind a thousand new jobs. New work thus starts when a carrier has nothing else to do, or by its
 * {@link StartFloor}. There are two exceptions, each of which gets a sixteenth of the time by {@link TimeShares}.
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
    private final Lanes underWay = new Lanes(this);
    private final Lanes unstarted = new Lanes(this);
    private final TimeSharingQueue sequenceOwner;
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
            lane.owner.remove(fiber, lane);
            size--;
        }
        return lane != null;
    }

    boolean isEmpty() {
        return size == 0;
    }

    long highestPriority() {
        Lane highest = size == 0 ? null : Lane.higher(boosted.highest(), highestUnboosted());
        return highest == null ? Ranking.NONE : highest.priority;
    }

    /** Tells whether the highest priority has several fibers, none of which is under way. */
    boolean isBacklogNext() {
        Lane fresh = unstarted.highest();
        if (fresh == null || fresh.size() < 2) {
            return false;
        }
        Lane begun = Lane.higher(boosted.highest(), underWay.highest());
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

    /** Removes the next fiber of the highest priority, if that is above the given one. Nothing lower gets a share. */
    @Nullable
    FiberContext pollAbove(long priority, @Nullable TimeSharingQueue companion) {
        Lane boost = Lane.higher(boosted.highest(), companion == null ? null : companion.boosted.highest());
        Lane top = Lane.higher(highestUnboosted(), companion == null ? null : companion.highestUnboosted());
        Lane highest = Lane.higher(boost, top);
        if (highest == null || highest.priority <= priority) {
            return null;
        }
        return highest == boost ? take(highest) : takeAt(highest.priority, companion);
    }

    private void link(FiberContext fiber, @Nullable Lane from) {
        Lanes lanes = fiber.wokeFromLock() ? boosted : fiber.isUnderWay() ? underWay : unstarted;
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
            underWay.add(requireNonNull(lane.peek()), sequenceOwner.nextTicket++, lane);
        }
    }

    private @Nullable Lane highestUnboosted() {
        return Lane.higher(underWay.highest(), unstarted.highest());
    }

    private @Nullable Lane oldestBelow(int priority) {
        return Lane.older(
                boosted.oldestBelow(priority),
                Lane.older(underWay.oldestBelow(priority), unstarted.oldestBelow(priority)));
    }

    private static boolean isBoosted(Lane lane) {
        return lane.owner == ((TimeSharingQueue) lane.owner.queue).boosted;
    }

    /** Without this, one priority's old backlog would get every share, and those between it and the highest none. */
    private void hadShare(int priority) {
        boosted.hadShare(priority, sequenceOwner.nextTicket++);
        underWay.hadShare(priority, sequenceOwner.nextTicket++);
        unstarted.hadShare(priority, sequenceOwner.nextTicket++);
    }

    private FiberContext takeAt(int priority, @Nullable TimeSharingQueue companion) {
        Lane begun = Lane.higher(underWay.at(priority), companion == null ? null : companion.underWay.at(priority));
        Lane fresh = Lane.higher(unstarted.at(priority), companion == null ? null : companion.unstarted.at(priority));
        if (fresh == null) {
            return take(requireNonNull(begun));
        }
        StartFloor floor = fresh.startFloor;
        if (begun == null) {
            if (floor != null) {
                floor.startedFreely();
            }
            return take(fresh);
        }
        if (floor == null) {
            floor = new StartFloor();
            fresh.startFloor = floor;
        }
        return take(floor.goesFirst(requireNonNull(fresh.peek()), requireNonNull(begun.peek())) ? fresh : begun);
    }

    private static FiberContext take(Lane lane) {
        FiberContext fiber = requireNonNull(lane.peek());
        lane.owner.remove(fiber, lane);
        ((TimeSharingQueue) lane.owner.queue).size--;
        return fiber;
    }
}
