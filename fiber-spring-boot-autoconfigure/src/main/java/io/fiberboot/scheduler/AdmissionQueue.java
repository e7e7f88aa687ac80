package io.fiberboot.scheduler;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.fiberboot.algorithm.PriorityReadyQueue;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.SpinLock;
import io.fiberboot.internal.concurrent.Headroom;
import io.fiberboot.internal.concurrent.Parker;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The permits of a group and the fibers that wait for them. A permit is a fiber's place among the holders, so it
 * cannot be returned twice.
 */
final class AdmissionQueue {
    final GroupLimits limits;

    private final SpinLock lock = new SpinLock();

    /** Those that hold no permit yet: the queued ones, and those whose offer is still to come. */
    @GuardedBy("lock")
    private final Set<FiberContext> waiting = new HashSet<>();

    @GuardedBy("lock")
    private final PriorityReadyQueue queued = new PriorityReadyQueue();

    @GuardedBy("lock")
    private final Set<FiberContext> holders = new LinkedHashSet<>();

    @GuardedBy("lock")
    private long changes;

    private final Headroom headroom = new Headroom(this::waitingPriorities);

    /** What became of an offer. */
    enum Offer {
        ADMITTED,
        QUEUED,
        WITHDRAWN
    }

    AdmissionQueue(GroupLimits limits) {
        this.limits = limits;
    }

    /**
     * Keeps a place for a fiber. Returns false if there is none, and it is not required to.
     *
     * @param mostRunning how many may hold a permit, if that is fewer than the group's own limit
     */
    boolean reserve(FiberContext fiber, boolean required, int mostRunning) {
        int priority = fiber.properties().getPriority();
        lock.lock();
        try {
            long excess = (long) holders.size()
                    + waiting.size()
                    - Math.min(limits.maxConcurrency(), mostRunning)
                    - limits.queueCapacity();
            if (!required && excess >= 0 && excess >= headroom.placesFor(priority, limits.queueCapacity(), changes)) {
                return false;
            }
            changes++;
            return waiting.add(fiber);
        } finally {
            lock.unlock();
        }
    }

    @SuppressWarnings("GuardedBy") // Only reserve asks the headroom, and holds the lock meanwhile.
    private IntStream waitingPriorities() {
        return waiting.stream().mapToInt(fiber -> fiber.properties().getPriority());
    }

    Offer offer(FiberContext fiber) {
        lock.lock();
        try {
            if (!waiting.contains(fiber)) {
                return Offer.WITHDRAWN;
            }
            if (holders.size() < limits.maxConcurrency()) {
                holders.add(fiber);
                waiting.remove(fiber);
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
            changes++;
            queued.reposition(fiber);
        } finally {
            lock.unlock();
        }
    }

    /** Takes a fiber out of the queue so that it will never be admitted. Returns false if it is not waiting there. */
    boolean evict(FiberContext fiber) {
        lock.lock();
        try {
            return queued.remove(fiber) && waiting.remove(fiber);
        } finally {
            lock.unlock();
        }
    }

    /** Forgets a fiber, and returns the one that gets its permit. */
    @Nullable
    FiberContext leave(FiberContext fiber) {
        FiberContext next = null;
        while (true) {
            lock.lock();
            try {
                if (!holders.contains(fiber)) {
                    waiting.remove(fiber);
                    queued.remove(fiber);
                    return null;
                }
                next = next != null && waiting.contains(next) ? next : queued.poll();
                if (next != null) {
                    holders.add(next);
                    waiting.remove(next);
                }
                holders.remove(fiber);
                return next;
            } catch (OutOfMemoryError full) {
                // The fiber keeps its permit until its successor can be listed.
            } finally {
                lock.unlock();
            }
            Parker.awaitMemory();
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
            return waiting.size();
        } finally {
            lock.unlock();
        }
    }
}
