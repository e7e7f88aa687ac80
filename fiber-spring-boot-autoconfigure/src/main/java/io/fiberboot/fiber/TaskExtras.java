package io.fiberboot.fiber;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What few fibers have, kept apart so that the others stay small. */
final class TaskExtras {
    @Nullable
    Admission admission;

    @Nullable
    Consumer<@Nullable Throwable> whenEnded;

    /** Whether the body returns a stage whose outcome is the fiber's. */
    boolean chains;

    @Nullable
    CompletionStage<?> chained;

    volatile @Nullable Alarm timeout;
    volatile @Nullable Throwable postponedFailure;
    private volatile @Nullable Stage<@Nullable Void> terminated;

    /** Touched only by the fiber itself. */
    private @Nullable Deque<Runnable> exitHooks;

    private final SpinLock lock = new SpinLock();

    Stage<@Nullable Void> terminated() {
        lock.lock();
        try {
            if (terminated == null) {
                terminated = new Stage<>();
            }
            return terminated;
        } finally {
            lock.unlock();
        }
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
