package io.fiberboot.fiber;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Describes a fiber and spawns it. A builder may spawn many, from many threads once it is no longer changed. Every
 * {@code spawn} throws {@link FiberRejectedException} if the manager or the group refuses the fiber.
 */
public interface FiberBuilder {
    /** Names the fiber and its thread. */
    FiberBuilder name(String name);

    /** Has {@link FiberProperties#setPriority} called before the fiber is first queued. */
    FiberBuilder priority(int priority);

    /**
     * Names the tenant on whose behalf the fiber runs. Null or an empty name stands for none. Without this call it has
     * the tenant of the fiber or thread that spawns it.
     */
    FiberBuilder tenant(@Nullable String name);

    /** Has the spawning thread set up the properties, after the priority and before the fiber is first queued. */
    FiberBuilder properties(Consumer<? super FiberProperties> customizer);

    /** Keeps the fiber on one carrier: its parent's, if a fiber of this manager spawns it. */
    FiberBuilder pinned();

    /** Chooses who goes on after the spawn. The default is {@link Launch#POST}. */
    FiberBuilder launch(Launch launch);

    /** Fails the future with a {@link TimeoutException} this long after the spawn, which counts as cancellation. */
    FiberBuilder timeout(Duration timeout);

    /** Wraps the body, on the spawning thread, in place of the manager's decorator. */
    FiberBuilder decorator(UnaryOperator<Runnable> decorator);

    /**
     * Has a callback told of the failure, or of null, once an accepted fiber has its outcome and its body is over or
     * will never start. Unless a running fiber was cancelled, that is before the future completes.
     */
    FiberBuilder whenEnded(Consumer<@Nullable Throwable> callback);

    /** Accepts the fiber at once but queues it only when the trigger completes. If that fails, it is cancelled. */
    FiberBuilder deferUntil(CompletionStage<?> trigger);

    /** Spawns a fiber whose future gets what the body returns or throws. */
    <T extends @Nullable Object> Fiber<T> spawn(Callable<T> body);

    /** Spawns a fiber whose future gets null, or what the body throws. */
    Fiber<@Nullable Void> spawn(Runnable body);

    /**
     * Spawns a fiber whose future follows the stage that the body returns, or gets null for null. An unfinished stage
     * holds no thread, capacity or permit, but the manager waits for it at shutdown. Cancellation reaches it only if it is a
     * fiber that the body has spawned and that nobody else depends on: any other stage may be shared.
     */
    <T extends @Nullable Object> Fiber<T> spawnChained(Callable<? extends @Nullable CompletionStage<T>> body);
}
