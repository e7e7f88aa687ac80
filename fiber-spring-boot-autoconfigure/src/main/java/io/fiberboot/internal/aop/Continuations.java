package io.fiberboot.internal.aop;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.carrier.Spawner;
import io.fiberboot.internal.support.Body;
import io.fiberboot.internal.task.RuntimeContext;
import io.fiberboot.internal.task.SpawnedFiber;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Brings one call back to a fiber whenever advice proceeds on a thread of its own, as a cache does on its client's event
 * loop. Each such part of the call gets a fiber that continues the first.
 *
 * <p>The caller's context can be captured only on the caller, so every part runs in the one task that was decorated
 * there. Decorators may keep state in that task, so a part starts once the one before has left it. If the earlier part
 * waits for the later one instead, the later one borrows its permit, and the earlier ends after it.
 */
final class Continuations {
    private static final ScopedValue<Part> PART = ScopedValue.newInstance();
    private static final long POLL_NANOS = 50_000;

    private final FiberCall call;
    private final Destination destination;
    private final Consumer<FiberProperties> customizer;

    private volatile @Nullable Runnable decorated;
    private volatile @Nullable Fiber<?> first;

    /** The fiber that is in the decorated task, and has the call's permit. */
    @GuardedBy("this")
    private @Nullable Fiber<?> holder;

    @GuardedBy("this")
    private final Queue<Fiber<?>> borrowers = new ArrayDeque<>(0);

    private record Part(Continuations owner, Thread thread, Runnable task) {}

    Continuations(FiberCall call, Destination destination, Consumer<FiberProperties> customizer) {
        this.call = call;
        this.destination = destination;
        this.customizer = customizer;
    }

    /** Decorates the body of the call's first fiber, on the caller. */
    Runnable decorateFirst(Runnable task) {
        decorated = destination.decorator().apply(() -> PART.get().task().run());
        return () -> {
            first = ThisFiber.current().orElseThrow();
            run(task);
        };
    }

    boolean isOnItsFiber() {
        return PART.isBound() && PART.get().owner() == this && PART.get().thread() == Thread.currentThread();
    }

    /** Proceeds on a new fiber, and returns that. For a {@code void} method it waits, so that the advice sees a failure. */
    @Nullable
    Fiber<?> resume(Body rest) throws Throwable {
        Fiber<?> continuation = spawnInTurn(rest);
        if (!call.isVoid()) {
            return continuation;
        }
        try {
            continuation.join();
            return null;
        } catch (CompletionException e) {
            throw e.getCause() == null ? e : e.getCause();
        }
    }

    private Fiber<?> spawnInTurn(Body rest) {
        while (true) {
            synchronized (this) {
                if (holder == null) {
                    return spawn(destination.fiber(), rest);
                }
                if (holder.fiberState() != FiberState.RUNNING) {
                    Fiber<?> borrower = spawn(destination.fiberWithSharedPermit(), rest);
                    borrowers.add(borrower);
                    return borrower;
                }
            }
            // The holder has only to return from the advice, or to begin its wait.
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    private Fiber<?> spawn(FiberBuilder builder, Body rest) {
        Fiber<?> continued = requireNonNull(first);
        try {
            return Spawner.of(builder)
                    .name(continued.name())
                    .attributes(RuntimeContext.attributesOf(continued.context())
                            .withDeadline(((SpawnedFiber<?>) continued).deadline()))
                    .decorator(task -> () -> run(task))
                    .continuing(continued)
                    .spawnChained(() -> {
                        // Only here does a customizer find the caller's context.
                        customizer.accept(ThisFiber.current().orElseThrow().properties());
                        return call.runPart(rest);
                    });
        } catch (FiberRejectedException refusal) {
            // Advice that expects a future may never complete its own if it gets an exception.
            return Fiber.failed(refusal);
        }
    }

    private void run(Runnable task) {
        boolean holds = tryHold();
        try {
            ScopedValue.where(PART, new Part(this, Thread.currentThread(), task))
                    .run(requireNonNull(decorated));
        } finally {
            if (holds) {
                for (Fiber<?> borrower = nextBorrower(); borrower != null; borrower = nextBorrower()) {
                    var _ = ThisFiber.shielded(borrower.terminated()::join);
                }
            }
        }
    }

    private synchronized boolean tryHold() {
        if (holder != null) {
            return false;
        }
        holder = ThisFiber.current().orElseThrow();
        return true;
    }

    /** Returns the next borrower to wait for, or gives up the hold if none is left. */
    private synchronized @Nullable Fiber<?> nextBorrower() {
        if (borrowers.isEmpty()) {
            holder = null;
        }
        return borrowers.poll();
    }
}
