package io.fiberboot.scheduler;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.fiberboot.algorithm.PriorityReadyQueue;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.SpinLock;
import io.fiberboot.internal.concurrent.FairLine;
import io.fiberboot.internal.concurrent.Headroom;
import io.fiberboot.internal.concurrent.Memory;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The permits of a group and the fibers that wait for them. A permit is a fiber's place among the holders, so it
 * cannot be returned twice.
 */
final class AdmissionQueue {
    /** Written under the lock. */
    volatile GroupLimits limits;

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

    /** Null until the first fiber with a tenant has had to wait. From then on it knows all that are queued. */
    @GuardedBy("lock")
    private @Nullable FairLine<FiberContext> fair;

    private final Headroom headroom = new Headroom(this::members);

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

        lock.lock();
        try {
            long excess = (long) holders.size()
                    + waiting.size()
                    - Math.min(limits.maxConcurrency(), mostRunning)
                    - limits.queueCapacity();
            if (!required
                    && excess >= 0
                    && excess >= headroom.placesFor(memberOf(fiber), limits.queueCapacity(), changes)) {
                return false;
            }
            changes++;
            return waiting.add(fiber);
        } finally {
            lock.unlock();
        }
    }

    @SuppressWarnings("GuardedBy") // Only reserve asks the headroom, and holds the lock meanwhile.
    private Stream<Headroom.Member> members() {
        return waiting.stream().map(AdmissionQueue::memberOf);
    }

    private static Headroom.Member memberOf(FiberContext fiber) {
        return new Headroom.Member(fiber.properties().getPriority(), fiber.tenant());
    }

    Offer offer(FiberContext fiber) {
        lock.lock();
        try {
            if (!waiting.contains(fiber)) {
                return Offer.WITHDRAWN;
            }
            if (holders.size() < limits.maxConcurrency()) {
                admit(fiber);
                return Offer.ADMITTED;
            }
            if (fair == null && fiber.tenant() != null) {
                fair = new FairLine<>();
                for (FiberContext earlier : new TreeSet<>(waiting)) {
                    if (queued.contains(earlier)) {
                        lineUp(earlier);
                    }
                }
            }
            lineUp(fiber);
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
            if (queued.reposition(fiber)) {
                lineUp(fiber);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Takes a fiber out of the queue so that it will never be admitted. Returns false if it is not waiting there. */
    boolean evict(FiberContext fiber) {
        lock.lock();
        try {
            return unqueue(fiber) && waiting.remove(fiber);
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
                    unqueue(fiber);
                    return null;
                }
                if (fair != null) {
                    fair.giveBack(fiber, System.nanoTime());
                }
                if (next == null || !waiting.contains(next)) {
                    next = holders.size() <= limits.maxConcurrency() ? poll() : null;
                }
                if (next != null) {
                    admit(next);
                }
                holders.remove(fiber);
                return next;
            } catch (OutOfMemoryError full) {
                // The fiber keeps its permit until its successor can be listed.
            } finally {
                lock.unlock();
            }
            Memory.awaitSome();
        }
    }

    /** Changes the limits, and returns the fibers that get a permit because of that. */
    List<FiberContext> setLimits(GroupLimits next) {
        List<FiberContext> admitted = new ArrayList<>();
        lock.lock();
        try {
            limits = next;
            for (FiberContext fiber; holders.size() < next.maxConcurrency() && (fiber = poll()) != null; ) {
                admit(fiber);
                admitted.add(fiber);
            }
            return admitted;
        } finally {
            lock.unlock();
        }
    }

    /** The queue chooses the priority, and the fair line the fiber. */
    @GuardedBy("lock")
    private @Nullable FiberContext poll() {
        FiberContext first = queued.poll();
        FiberContext due = first == null || fair == null ? first : fair.firstBeside(first);
        if (due != first) {
            queued.add(requireNonNull(first));
            queued.remove(requireNonNull(due));
        }
        return due;
    }

    @GuardedBy("lock")
    private void admit(FiberContext fiber) {
        if (holders.add(fiber) && fair != null) {
            fair.take(fiber, fiber.properties().getEffectivePriority(), fiber.tenant(), System.nanoTime());
        }
        waiting.remove(fiber);
    }

    @GuardedBy("lock")
    private void lineUp(FiberContext fiber) {
        if (fair != null) {
            fair.add(fiber, fiber.properties().getEffectivePriority(), fiber.tenant());
        }
    }

    @GuardedBy("lock")
    private boolean unqueue(FiberContext fiber) {
        if (fair != null) {
            fair.remove(fiber);
        }
        return queued.remove(fiber);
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

    boolean isHolder(FiberContext fiber) {
        lock.lock();
        try {
            return holders.contains(fiber);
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
