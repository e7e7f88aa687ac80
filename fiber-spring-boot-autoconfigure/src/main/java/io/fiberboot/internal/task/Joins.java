package io.fiberboot.internal.task;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.platform.StackSpace;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * How a fiber, or a thread that has made itself a carrier, waits for a {@link FiberAwareFuture}, and what follows from
 * such waits. Any other thread waits as it does for a plain future.
 */
public final class Joins {
    /** How many fibers one wait counts as under way. A whole fan-out would all start at once. */
    private static final int MOST_MARKED = 16;

    /** What the threads that wait by themselves are waiting for. */
    private static final Map<Thread, FiberAwareFuture<?>> THREADS = new ConcurrentHashMap<>();

    private Joins() {}

    /** Waits through interrupts, which stay set, unless the calling fiber is cancelled. Returns false if the caller must wait by itself. */
    static boolean awaitUninterruptibly(FiberAwareFuture<?> future) {
        RuntimeContext waiter = begin(future);
        if (waiter == null) {
            return false;
        }
        boolean interrupted = false;
        try {
            while (!future.isDone()) {
                interrupted |= Thread.interrupted();
                if (waiter instanceof Runner self
                        && self.future().isCancelledInBody()
                        && self.future().outcome.isInterrupted()) {
                    throw self.future().cancellation();
                }
                waiter.park(future, Deadlines.NONE);
            }
            return true;
        } finally {
            end(future, waiter);
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Waits until the future is done or the deadline has passed. Returns false if the caller must wait by itself. */
    static boolean await(FiberAwareFuture<?> future, long deadline) throws InterruptedException {
        RuntimeContext waiter = begin(future);
        if (waiter == null) {
            return false;
        }
        try {
            while (!future.isDone()) {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                if (Deadlines.hasPassed(deadline)) {
                    break;
                }
                waiter.park(future, deadline);
            }
            return true;
        } finally {
            end(future, waiter);
        }
    }

    static void beginOwnWait(FiberAwareFuture<?> future) {
        THREADS.put(Thread.currentThread(), future);
    }

    static void endOwnWait() {
        THREADS.remove(Thread.currentThread());
    }

    private static @Nullable RuntimeContext begin(FiberAwareFuture<?> future) {
        StackSpace.require();
        if (!(ThisFiber.current().orElse(null) instanceof SpawnedFiber<?> self)) {
            if (Thread.currentThread().isVirtual() || RuntimeContext.HOST.get() == null) {
                return null;
            }
            RuntimeContext host = RuntimeContext.of(FiberContext.active());
            future.joiners().add(host);
            return host;
        }
        if (self == future) {
            throw self.context().illegalState("cannot wait for itself");
        }
        future.joiners().add(self.context());
        markAwaited(future);
        setJoining(self, future);
        return self.context();
    }

    private static void end(FiberAwareFuture<?> future, RuntimeContext waiter) {
        if (!future.isDone()) {
            future.joiners().remove(waiter);
        }
        if (waiter instanceof Runner runner) {
            setJoining(runner.future(), null);
        }
    }

    static void setJoining(SpawnedFiber<?> fiber, @Nullable FiberAwareFuture<?> future) {
        // A promoter stores the priority and then reads this field; this stores the field and then reads the priority.
        fiber.context().joining = future;
        JoinInheritance.update(fiber);
    }

    /** Has the fibers behind a future count as under way: a fiber that has started cannot finish without them. */
    static void markAwaited(FiberAwareFuture<?> future) {
        if (future instanceof SpawnedFiber<?> fiber) {
            fiber.runner.markAwaited();
            if (!fiber.outcome.isChained()) {
                return;
            }
        }
        Deque<FiberAwareFuture<?>> pending = new ArrayDeque<>(future.awaited());
        for (int visited = 0; visited < MOST_MARKED && !pending.isEmpty(); visited++) {
            FiberAwareFuture<?> next = pending.remove();
            if (next instanceof SpawnedFiber<?> fiber) {
                fiber.runner.markAwaited();
            }
            pending.addAll(next.awaited());
        }
    }

    /** Returns the fibers that one is waiting for with no timeout, and certainly cannot finish without. */
    public static List<Fiber<?>> neededBy(Fiber<?> fiber) {
        return fiber instanceof SpawnedFiber<?> spawned ? spawned.needs() : List.of();
    }

    /** Returns the nearest fibers without any one of which the future cannot complete. */
    static List<Fiber<?>> fibersNeededBy(FiberAwareFuture<?> future) {
        List<Fiber<?>> needed = new ArrayList<>();
        Set<FiberAwareFuture<?>> seen = new HashSet<>();
        Deque<FiberAwareFuture<?>> pending = new ArrayDeque<>(future.awaited());
        for (FiberAwareFuture<?> next = pending.poll(); next != null; next = pending.poll()) {
            if (next.isDone() || next.mayCompleteAlone() || !seen.add(next)) {
                continue;
            }
            if (next instanceof Fiber<?> fiber) {
                needed.add(fiber);
            } else {
                pending.addAll(next.awaited());
            }
        }
        return needed;
    }

    /** Returns every fiber that a thread or a fiber is waiting for, through any number of joins and with any timeout. */
    public static List<Fiber<?>> awaitedBy(Thread thread) {
        FiberAwareFuture<?> first = thread.getUncaughtExceptionHandler() instanceof RuntimeContext fiber
                ? fiber.joining
                : THREADS.get(thread);
        return fibersBehind(first);
    }

    /** Returns the future, if it is a fiber, and every fiber that it is waiting for. */
    public static List<Fiber<?>> fibersBehind(@Nullable Future<?> future) {
        FiberAwareFuture<?> first = future instanceof FiberAwareFuture<?> aware ? aware : null;
        List<Fiber<?>> fibers = new ArrayList<>();
        Set<FiberAwareFuture<?>> seen = new HashSet<>();
        Deque<FiberAwareFuture<?>> pending = new ArrayDeque<>();
        for (FiberAwareFuture<?> next = first; next != null; next = pending.poll()) {
            if (!next.isDone() && seen.add(next)) {
                pending.addAll(next.awaited());
                if (next instanceof Fiber<?> fiber) {
                    fibers.add(fiber);
                }
            }
        }
        return fibers;
    }
}
