package io.fiberboot.sync;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.Algorithm;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.SpinLock;
import io.fiberboot.fiber.WaitQueue;
import io.fiberboot.internal.platform.StackSpace;
import java.util.TreeMap;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The waiters of one synchronisation object: the highest priority first, and first come first among equals. A waiter
 * moves when its priority changes. It is granted what it waits for by being unlinked, under the guard, and then gets
 * exactly one {@code setReady}. So a timeout that races a grant finds out which came first.
 */
final class Waiters {
    private final SpinLock guard;
    private final IntConsumer onReorder;
    private final TreeMap<Integer, Level> levels = new TreeMap<>();
    private volatile int highestPriority = Integer.MIN_VALUE;
    private volatile int size;

    /** How a wait ended. */
    enum WaitResult {
        GRANTED,
        TIMED_OUT,
        INTERRUPTED
    }

    /**
     * Creates waiters that run a callback, with no lock held, after one of them has moved or given up. It gets what
     * {@link #highestPriority} was before.
     */
    Waiters(SpinLock guard, IntConsumer onReorder) {
        this.guard = guard;
        this.onReorder = onReorder;
    }

    /** Runs a wait unless the caller is interrupted, and returns whether it was granted. */
    static boolean interruptibly(Supplier<WaitResult> wait) throws InterruptedException {
        StackSpace.require();
        WaitResult outcome = Thread.interrupted() ? WaitResult.INTERRUPTED : wait.get();
        if (outcome == WaitResult.INTERRUPTED) {
            throw new InterruptedException();
        }
        return outcome == WaitResult.GRANTED;
    }

    /** Adds a waiter. The caller holds the guard. */
    void add(FiberContext waiter) {
        Level level = link(waiter);
        // A change that came between reading the priority and linking was told to nobody.
        while (level.priority != priorityOf(waiter)) {
            unlink(waiter, level);
            level = link(waiter);
        }
    }

    /** Unlinks the first waiter. The caller holds the guard, and calls {@code setReady} after freeing it. */
    @Nullable
    FiberContext grant() {
        if (levels.isEmpty()) {
            return null;
        }
        Level level = levels.lastEntry().getValue();
        FiberContext first = requireNonNull(level.peek());
        unlink(first, level);
        return first;
    }

    /** Waits, without the guard, after an {@link #add}. An interrupt that is not the outcome stays set. */
    WaitResult await(FiberContext self, long deadline, boolean interruptible) {
        int signals = 0;
        boolean interrupted = false;
        WaitResult outcome = null;
        while (outcome == null) {
            WaitResult giveUp = null;
            try {
                if (self.suspendUntil(deadline)) {
                    signals++;
                } else {
                    giveUp = WaitResult.TIMED_OUT;
                }
            } catch (InterruptedException e) {
                interrupted = true;
                giveUp = interruptible ? WaitResult.INTERRUPTED : null;
            } catch (StackOverflowError noRoomToSwitch) {
                // A switch needs stack for every frame, so no check beforehand is enough. A waiter left here would be
                // granted.
                if (resolveWait(self, WaitResult.TIMED_OUT) != WaitResult.GRANTED) {
                    throw noRoomToSwitch;
                }
            }
            outcome = resolveWait(self, giveUp);
        }
        if (outcome == WaitResult.GRANTED) {
            while (signals == 0) {
                try {
                    signals += self.suspendUntil(Algorithm.NO_DEADLINE) ? 1 : 0;
                } catch (InterruptedException e) {
                    interrupted = true;
                } catch (StackOverflowError noRoomToSwitch) {
                    Thread.onSpinWait(); // The signal follows the grant at once.
                }
            }
            signals--;
        }
        // The others were meant for a suspend of the caller's own.
        for (; signals > 0; signals--) {
            self.setReady();
        }
        if (interrupted && outcome != WaitResult.INTERRUPTED) {
            Thread.currentThread().interrupt();
        }
        return outcome;
    }

    /** Returns the highest priority that waits, without the guard. */
    int highestPriority() {
        return highestPriority;
    }

    int size() {
        return size;
    }

    private @Nullable WaitResult resolveWait(FiberContext self, @Nullable WaitResult giveUp) {
        int before;
        guard.lock();
        try {
            Level level = levelOf(self);
            if (level == null || giveUp == null) {
                return level == null ? WaitResult.GRANTED : null;
            }
            before = highestPriority;
            unlink(self, level);
        } finally {
            guard.unlock();
        }
        onReorder.accept(before);
        return giveUp;
    }

    private void reorder(FiberContext waiter) {
        int before;
        guard.lock();
        try {
            Level level = levelOf(waiter);
            if (level == null || level.priority == priorityOf(waiter)) {
                return;
            }
            before = highestPriority;
            unlink(waiter, level);
            add(waiter);
        } finally {
            guard.unlock();
        }
        onReorder.accept(before);
    }

    private Level link(FiberContext waiter) {
        if (waiter.waitIsLinked()) {
            throw new IllegalStateException(waiter + " is already linked to a wait queue");
        }
        Level level = levels.computeIfAbsent(priorityOf(waiter), Level::new);
        waiter.waitLink(level);
        changed(1);
        return level;
    }

    private void unlink(FiberContext waiter, Level level) {
        waiter.waitUnlink();
        if (level.isEmpty()) {
            levels.remove(level.priority);
        }
        changed(-1);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Written under the guard, and volatile only for readers.
    private void changed(int difference) {
        size += difference;
        highestPriority = levels.isEmpty() ? Integer.MIN_VALUE : levels.lastKey();
    }

    private @Nullable Level levelOf(FiberContext waiter) {
        return waiter.waitQueue() instanceof Level level && level.waiters() == this ? level : null;
    }

    private static int priorityOf(FiberContext waiter) {
        return waiter.properties().getEffectivePriority();
    }

    private final class Level extends WaitQueue {
        final int priority;

        Level(int priority) {
            this.priority = priority;
        }

        Waiters waiters() {
            return Waiters.this;
        }

        @Override
        protected void propertyChange(FiberContext waiter) {
            reorder(waiter);
        }
    }
}
