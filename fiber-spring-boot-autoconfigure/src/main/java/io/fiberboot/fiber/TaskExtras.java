package io.fiberboot.fiber;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What few fibers have, kept apart so that the others stay small. */
final class TaskExtras {
    private static final VarHandle TERMINATED = Handles.find(MethodHandles.lookup(), "terminated", Stage.class);

    @Nullable
    Admission admission;

    @Nullable
    Consumer<@Nullable Throwable> whenEnded;

    volatile @Nullable Alarm timeout;
    volatile @Nullable Throwable postponedFailure;
    private volatile @Nullable Stage<@Nullable Void> terminated;

    /** Touched only by the fiber itself. */
    private @Nullable Deque<Runnable> exitHooks;

    Stage<@Nullable Void> terminated() {
        if (terminated == null) {
            TERMINATED.compareAndSet(this, null, new Stage<>());
        }
        return requireNonNull(terminated);
    }

    boolean isTerminationWatched() {
        return terminated != null;
    }

    void signalTerminated() {
        Stage<@Nullable Void> signal = terminated;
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
