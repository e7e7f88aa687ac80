package io.fiberboot.internal.task;

import io.fiberboot.internal.concurrent.Alarm;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Where a {@link SpawnedFiber} books each step of its life with its manager. */
public interface Ledger {
    /** Its body is about to start. */
    void started(SpawnedFiber<?> fiber);

    /** Its body has ended, and frees its capacity and its permit. The fiber's own thread calls this. */
    void leave(SpawnedFiber<?> fiber);

    /** It was cancelled before it started, and frees whatever it holds. */
    void withdraw(SpawnedFiber<?> fiber);

    /** It has its result, and its body is over. */
    void ended(SpawnedFiber<?> fiber, @Nullable Throwable failure, boolean cancelled);

    /** Its future is done and its dependent stages have run, so it can be forgotten. */
    void finished(SpawnedFiber<?> fiber);

    /** Keeps the manager from terminating, for one of its own fibers. If this returns true, {@link #letClose} is due. */
    boolean holdOpen();

    void letClose(SpawnedFiber<?> fiber);

    /** Runs an action after a delay, on a thread that is no carrier, if there is unfinished work then. */
    Alarm schedule(Duration delay, Runnable action);

    /** Runs an action that may block or call other people's code, on a thread that is no carrier. */
    void runCallback(Runnable action);
}
