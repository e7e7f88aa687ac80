package io.fiberboot.algorithm;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.fiberboot.fiber.ContextType;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.Ranking;
import io.fiberboot.fiber.SpinLock;
import org.jspecify.annotations.Nullable;

/**
 * A {@link TimeSharingQueue} that several carriers use. Each call brings a companion: the caller's own queue of
 * pinned fibers, which is ordered together with this one.
 */
@SuppressWarnings("UnusedVariable") // The padding.
final class SharedQueue {
    private static final long EMPTY = Ranking.NONE;

    private volatile boolean backlogNext;
    private final SpinLock lock = new SpinLock();

    @GuardedBy("lock")
    private final TimeSharingQueue queue = new TimeSharingQueue();

    // Siblings read this before every pick. On one cache line with the lock, that would make each locking a miss.
    private long before1, before2, before3, before4, before5, before6;
    private volatile long highestRank = EMPTY;
    private long after1, after2, after3, after4, after5, after6, after7;

    TimeSharingQueue newCompanion() {
        lock.lock();
        try {
            return new TimeSharingQueue(queue);
        } finally {
            lock.unlock();
        }
    }

    /** Binds a fiber that has been polled to the calling carrier. */
    static @Nullable FiberContext attached(@Nullable FiberContext fiber) {
        if (fiber != null && !fiber.is(ContextType.PINNED)) {
            FiberContext.active().attach(fiber);
        }
        return fiber;
    }

    /** Adds a fiber, and detaches it unless it is pinned. */
    void add(FiberContext fiber, TimeSharingQueue pinned) {
        boolean movable = !fiber.is(ContextType.PINNED);
        if (movable) {
            fiber.detach();
        }
        lock.lock();
        try {
            (movable ? queue : pinned).add(fiber);
            publish();
        } finally {
            lock.unlock();
        }
    }

    /** Takes the next fiber of this queue and, if one is given, its companion. */
    @Nullable
    FiberContext poll(@Nullable TimeSharingQueue pinned, TimeShares shares, PartyTurn turn) {
        boolean alone = pinned == null || pinned.isEmpty();
        if (alone && isEmpty()) {
            return null;
        }
        lock.lock();
        try {
            FiberContext next = queue.poll(alone ? null : pinned, shares);
            publish();
            charge(next, turn);
            return next;
        } finally {
            lock.unlock();
        }
    }

    /** Like {@link #poll}, but only a fiber above the rank. */
    @Nullable
    FiberContext pollAbove(long rank, @Nullable TimeSharingQueue pinned, PartyTurn turn) {
        boolean alone = pinned == null || pinned.isEmpty();
        if (alone && highestRank <= rank) {
            return null;
        }
        lock.lock();
        try {
            FiberContext next = queue.pollAbove(rank, alone ? null : pinned);
            publish();
            charge(next, turn);
            return next;
        } finally {
            lock.unlock();
        }
    }

    boolean reposition(FiberContext fiber, TimeSharingQueue pinned) {
        lock.lock();
        try {
            boolean found = (fiber.is(ContextType.PINNED) ? pinned : queue).reposition(fiber);
            publish();
            return found;
        } finally {
            lock.unlock();
        }
    }

    boolean remove(FiberContext fiber, TimeSharingQueue pinned) {
        lock.lock();
        try {
            boolean found = (fiber.is(ContextType.PINNED) ? pinned : queue).remove(fiber);
            publish();
            return found;
        } finally {
            lock.unlock();
        }
    }

    boolean isBacklogNext() {
        return backlogNext;
    }

    boolean isEmpty() {
        return highestRank == EMPTY;
    }

    /** Returns the highest rank here without taking the lock, or less than any rank if there is none. */
    long highestRank() {
        return highestRank;
    }

    @GuardedBy("lock")
    private void charge(@Nullable FiberContext fiber, PartyTurn turn) {
        PartyLines parties = queue.parties();
        try {
            var account = parties == null || fiber == null ? null : parties.accountOf(fiber);
            if (account != null) {
                turn.begin(account, lock);
            }
        } catch (OutOfMemoryError full) {
            // A free turn is better than a lost fiber.
        }
    }

    @GuardedBy("lock")
    private void publish() {
        // Written only when it changes, so that siblings that watch it keep their copy of the cache line.
        long highest = queue.highestRank();
        if (highestRank != highest) {
            highestRank = highest;
        }
        if (backlogNext != queue.isBacklogNext()) {
            backlogNext = !backlogNext;
        }
    }
}
