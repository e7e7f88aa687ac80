package io.fiberboot.internal.web;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.task.SpawnedFiber;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a cancellation of a request reaches: the fibers that run its dispatch or its {@code Callable}, and the result
 * that its handler has promised. The lock of its {@link Watch} guards it.
 */
final class RequestWork {
    private final List<SpawnedFiber<?>> fibers = new ArrayList<>(1);
    /** One of Spring's pool that runs the {@code Callable}, until it has been interrupted. That is all that it can be. */
    private @Nullable Thread plainThread;

    private @Nullable Fiber<?> returned;
    private @Nullable Consumer<FiberRejectedException> failResult;
    private boolean isResultCancelled;
    private boolean isCancelled;
    private boolean hasCommitted;
    private boolean hasUsedPlainThread;

    /** Adds the calling fiber. */
    void enter() {
        SpawnedFiber<?> fiber = Caller.fiber();
        if (fiber != null) {
            fiber.outcome.unseal(); // It may have served another request before.
            fiber.outcome.forgetCommits();
            fibers.add(fiber);
        }
    }

    void forgetCommits() {
        fibers.forEach(fiber -> fiber.outcome.forgetCommits());
    }

    /** Adds the calling fiber or thread, which runs the request's {@code Callable}. */
    void enterCallable() {
        enter();
        if (Caller.fiber() == null) {
            plainThread = Thread.currentThread();
            hasUsedPlainThread = true;
        }
    }

    /** Removes the calling fiber, and lifts its cancellation: it has a response to write, and perhaps more requests. */
    void leave() {
        SpawnedFiber<?> fiber = Caller.fiber();
        if (fiber != null && fibers.remove(fiber)) {
            hasCommitted |= fiber.outcome.hasCommitted();
            fiber.outcome.endPart();
        } else if (plainThread == Thread.currentThread()) {
            plainThread = null;
        }
    }

    /** Any future but a fiber may be shared, as the one in a cache is, and so is left to complete. */
    void returned(Future<?> future) {
        returned = future instanceof Fiber<?> fiber ? fiber : null;
    }

    /** Takes what gives an asynchronous request a failure for its result. */
    void deferred(Consumer<FiberRejectedException> failResult) {
        this.failResult = failResult;
    }

    /**
     * Cancels what can be now. A commit holds it off, so the caller tries again. Returns what is left to do on a
     * thread that may block, if anything.
     */
    @Nullable
    Runnable cancel(FiberRejectedException refusal) {
        for (SpawnedFiber<?> fiber : fibers) {
            isCancelled |= fiber.outcome.cancelPart();
        }
        if (plainThread != null) {
            plainThread.interrupt();
            plainThread = null;
            isCancelled = true;
        }
        Fiber<?> fiber = returned;
        Consumer<FiberRejectedException> fail = failResult;
        if (isResultCancelled || fail == null) {
            return null;
        }
        isResultCancelled = true;
        return fiber != null ? () -> fiber.cancel(true) : () -> fail.accept(refusal);
    }

    boolean isRunning() {
        return !fibers.isEmpty() || plainThread != null || (returned != null && !returned.isDone());
    }

    /** Tells whether a fiber has been cancelled while it worked on the request. */
    boolean isCancelled() {
        return isCancelled;
    }

    boolean isResultCancelled() {
        return isResultCancelled;
    }

    /** Nothing could keep a plain thread from a commit, or would hear of it. */
    boolean mayHaveCommitted() {
        return hasUsedPlainThread || hasCommitted();
    }

    boolean hasCommitted() {
        return hasCommitted || fibers.stream().anyMatch(fiber -> fiber.outcome.hasCommitted());
    }
}
