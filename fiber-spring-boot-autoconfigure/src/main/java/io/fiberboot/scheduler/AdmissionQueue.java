package io.fiberboot.scheduler;

import io.fiberboot.algorithm.PriorityReadyQueue;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.SpinLock;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The permits of a group and the fibers that wait for them. A permit is a fiber's place among the holders, so it
 * cannot be returned twice.
 */
final class AdmissionQueue {
    final GroupLimits limits;

    private final SpinLock lock = new SpinLock();
    private final Set<FiberContext> reserved = new HashSet<>();
    private final PriorityReadyQueue queued = new PriorityReadyQueue();
    private final Set<FiberContext> holders = new LinkedHashSet<>();

    /** What became of an offer. */
    enum Offer {
        ADMITTED,
        QUEUED,
        WITHDRAWN
    }

    AdmissionQueue(GroupLimits limits) {
        this.limits = limits;
    }

    /** Keeps a place for a fiber, and returns false if there is none and it is not required to. */
    boolean reserve(FiberContext fiber, boolean required) {
        lock.lock();
        try {
            long members = (long) holders.size() + queued.size() + reserved.size();
            return (required || members < (long) limits.maxConcurrency() + limits.queueCapacity())
                    && reserved.add(fiber);
        } finally {
            lock.unlock();
        }
    }

    Offer offer(FiberContext fiber) {
        lock.lock();
        try {
            if (!reserved.remove(fiber)) {
                return Offer.WITHDRAWN;
            }
            if (holders.size() < limits.maxConcurrency()) {
                holders.add(fiber);
                return Offer.ADMITTED;
            }
            queued.add(fiber);
            return Offer.QUEUED;
        } finally {
            lock.unlock();
        }
    }

    void reposition(FiberContext fiber) {
        lock.lock();
        try {
            queued.reposition(fiber);
        } finally {
            lock.unlock();
        }
    }

    /** Takes a fiber out of the queue so that it will never be admitted. Returns false if it is not waiting there. */
    boolean evict(FiberContext fiber) {
        lock.lock();
        try {
            return queued.remove(fiber);
        } finally {
            lock.unlock();
        }
    }

    /** Forgets a fiber, and returns the one that gets its permit. */
    @Nullable
    FiberContext leave(FiberContext fiber) {
        lock.lock();
        try {
            if (!holders.remove(fiber)) {
                reserved.remove(fiber);
                queued.remove(fiber);
                return null;
            }
            FiberContext next = queued.poll();
            if (next != null) {
                holders.add(next);
            }
            return next;
        } finally {
            lock.unlock();
        }
    }

    /** Returns the holders if a fiber waits and the first of them passes the test, and otherwise none. */
    List<FiberContext> holdersIfContended(Predicate<FiberContext> firstHolder) {
        lock.lock();
        try {
            return !queued.isEmpty() && firstHolder.test(holders.iterator().next()) ? List.copyOf(holders) : List.of();
        } finally {
            lock.unlock();
        }
    }

    boolean isQueued(FiberContext fiber) {
        lock.lock();
        try {
            return queued.contains(fiber);
        } finally {
            lock.unlock();
        }
    }

    boolean hasQueued() {
        lock.lock();
        try {
            return !queued.isEmpty();
        } finally {
            lock.unlock();
        }
    }

    int running() {
        lock.lock();
        try {
            return holders.size();
        } finally {
            lock.unlock();
        }
    }

    int waiting() {
        lock.lock();
        try {
            return queued.size() + reserved.size();
        } finally {
            lock.unlock();
        }
    }
}
