package io.fiberboot.internal.task;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.internal.concurrent.Alarm;
import io.fiberboot.internal.concurrent.Handles;
import io.fiberboot.internal.concurrent.Log;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What few fibers have, kept apart so that the others stay small. */
final class RarelyUsedState {
    private static final VarHandle CONTINUATIONS = Handles.find(MethodHandles.lookup(), "continuations", int.class);
    private static final VarHandle TERMINATED =
            Handles.find(MethodHandles.lookup(), "terminated", FiberAwareFuture.class);

    @Nullable
    Admission admission;

    @Nullable
    Consumer<@Nullable Throwable> whenEnded;

    /** The outcome of the call that this fiber continues. */
    @Nullable
    CompletionState call;

    /** Whether other fibers may continue this one. */
    boolean continuable;

    /** The latest fiber that continues this one. */
    volatile @Nullable Fiber<?> continuation;

    /** How many fibers have continued this one. Each is a dependent stage, but nobody's interest in the result. */
    volatile int continuations;

    volatile @Nullable Alarm timeout;

    /** What a cancellation stops instead of interrupting. The change of the outcome's marks that follows publishes it. */
    @Nullable
    StoppableOperation operation;

    private volatile @Nullable FiberAwareFuture<@Nullable Void> terminated;

    /** Touched only by the fiber itself. */
    private @Nullable Deque<Runnable> exitHooks;

    void continuedBy(Fiber<?> fiber) {
        continuation = fiber;
        CONTINUATIONS.getAndAdd(this, 1);
    }

    /** Calls off the timeout, and tells the callback of the outcome. */
    void ended(@Nullable Throwable failure) {
        Alarm alarm = timeout;
        if (alarm != null) {
            alarm.cancel();
        }
        Consumer<@Nullable Throwable> callback = whenEnded;
        if (callback != null) {
            whenEnded = null;
            Log.guard("A whenEnded callback", callback, failure);
        }
    }

    CompletableFuture<@Nullable Void> terminated(Fiber<?> fiber) {
        if (terminated == null) {
            TERMINATED.compareAndSet(this, null, fiber.newIncompleteFuture());
        }
        return requireNonNull(terminated);
    }

    boolean isTerminationWatched() {
        return terminated != null;
    }

    void signalTerminated() {
        CompletableFuture<@Nullable Void> signal = terminated;
        if (signal != null) {
            signal.complete(null);
        }
    }

    void addExitHook(Runnable hook) {
        if (exitHooks == null) {
            exitHooks = new ArrayDeque<>(1);
        }
        exitHooks.push(hook);
    }

    void runExitHooks() {
        while (exitHooks != null && !exitHooks.isEmpty()) {
            Log.guard("A fiber's exit hook", exitHooks.pop());
        }
    }
}
