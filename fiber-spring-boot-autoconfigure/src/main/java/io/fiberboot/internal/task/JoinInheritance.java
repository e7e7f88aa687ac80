package io.fiberboot.internal.task;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.fiberboot.fiber.SpinLock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The priorities that one future has been lent by those who wait for it, and the one that it lends to the futures that
 * it waits for. Only a priority above zero is lent: otherwise every ordinary request that waits for an export would
 * lift it.
 *
 * <p>A change is pushed along the waits in a loop, so neither a long chain nor a cycle can overflow a stack, and
 * reading a priority costs nothing extra.
 */
public final class JoinInheritance {
    private final FiberAwareFuture<?> future;
    private final SpinLock lock = new SpinLock();

    /** How often each priority is lent. A count is negative for a moment if a return overtakes its loan. */
    @GuardedBy("lock")
    private final NavigableMap<Integer, Integer> received = new TreeMap<>();

    @GuardedBy("lock")
    private int highestReceived;

    @GuardedBy("lock")
    private int lent;

    @GuardedBy("lock")
    private List<FiberAwareFuture<?>> borrowers = List.of();

    JoinInheritance(FiberAwareFuture<?> future) {
        this.future = future;
    }

    /** Follows a change of the future's priority, or of what it waits for. */
    public static void update(FiberAwareFuture<?> changed) {
        if (!changed.hasInheritance() && changed.priorityToLend(0) <= 0) {
            return;
        }
        Deque<FiberAwareFuture<?>> pending = new ArrayDeque<>();
        for (FiberAwareFuture<?> next = changed; next != null; next = pending.poll()) {
            next.inheritance().passOn(pending);
        }
    }

    private void passOn(Deque<FiberAwareFuture<?>> pending) {
        int before;
        int after;
        List<FiberAwareFuture<?>> former;
        List<FiberAwareFuture<?>> present;
        lock.lock();
        try {
            before = lent;
            former = borrowers;
            after = future.priorityToLend(highestReceived);
            present = after > 0 ? future.awaited() : List.of();
            lent = after;
            borrowers = present;
        } finally {
            lock.unlock();
        }
        if (before != after || !former.equals(present)) {
            // The new loans come first, so that a borrower which stays never drops in between.
            present.forEach(borrower -> borrower.inheritance().count(after, 1, pending));
            former.forEach(borrower -> borrower.inheritance().count(before, -1, pending));
        }
    }

    private void count(int priority, int difference, Deque<FiberAwareFuture<?>> pending) {
        Runner fiber = future instanceof SpawnedFiber<?> spawned && spawned.runner.isRanked() ? spawned.runner : null;
        int before;
        int after = 0;
        lock.lock();
        try {
            received.merge(priority, difference, (count, more) -> count + more == 0 ? null : count + more);
            for (Map.Entry<Integer, Integer> loan : received.descendingMap().entrySet()) {
                if (loan.getValue() > 0) {
                    after = loan.getKey();
                    break;
                }
            }
            before = highestReceived;
            highestReceived = after;
            if (fiber != null) {
                fiber.context().joinersPriority = after;
            }
        } finally {
            lock.unlock();
        }
        if (before != after) {
            if (fiber != null
                    && Math.max(before, after) > fiber.context().properties().getPriority()) {
                fiber.reorder();
            }
            pending.add(future);
        }
    }
}
