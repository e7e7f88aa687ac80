package io.fiberboot.internal.aop;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.internal.declaration.Declaration;
import io.fiberboot.internal.task.Joins;
import io.fiberboot.scheduler.ScheduleGroup;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapterRegistry;

/** Keeps the limit of a group for a {@code @FiberPriority} method whose work goes on after it has returned. */
final class AsyncResults {
    private static final String USE_FIBER_ASYNC =
            "Give the group to a @FiberAsync method that waits for the work and returns a CompletableFuture.";

    private AsyncResults() {}

    /**
     * Throws unless the permit can be held until the result is complete. Reactive code must not even wait for one: it
     * would block the thread that a holder needs to finish.
     */
    static void check(Declaration declaration) {
        Class<?> type = declaration.method().getReturnType();
        if (KotlinDetector.isSuspendingFunction(declaration.method())) {
            throw declaration.mistake(
                    "is a suspend function, which would leave its group when it first suspends",
                    USE_FIBER_ASYNC + " A coroutine can await() that.");
        }
        if (type.isAssignableFrom(CompletableFuture.class)) {
            return;
        }
        if (Future.class.isAssignableFrom(type)
                || CompletionStage.class.isAssignableFrom(type)
                || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null) {
            throw declaration.mistake(
                    "returns " + type.getSimpleName() + ", whose work would run outside its group", USE_FIBER_ASYNC);
        }
    }

    /** Tells whether the result is a future whose work needs the permit. One that waits for a fiber of the group must not keep it. */
    static boolean needsPermit(Object result, ScheduleGroup group) {
        return switch (result) {
            case Future<?> future
            when Joins.fibersBehind(future).stream()
                    .anyMatch(fiber -> group.name().equals(fiber.group())) -> false;
            // A minimal stage is a CompletableFuture too, but its isDone throws.
            case CompletableFuture<?> future -> !future.toCompletableFuture().isDone();
            case Future<?> future -> !future.isDone();
            case CompletionStage<?> _ -> true;
            default -> false;
        };
    }

    /**
     * Returns a future that has the outcome of the given one, and passes a cancellation on to it. The caller's own stages
     * would run before a callback on the original, and one that calls again would wait for its own permit.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The outcome goes to the relay.
    static CompletableFuture<?> releasing(Object result, Runnable release) {
        // Those who wait for a stage that a fiber has made lend it their priority.
        CompletableFuture<@Nullable Object> relay =
                result instanceof Fiber<?> fiber ? fiber.newIncompleteFuture() : new CompletableFuture<>();
        CompletionStage<?> stage = result instanceof CompletionStage<?> own
                ? own
                : PlainFutures.toStage((Future<?>) result, new CompletableFuture<>());
        stage.whenComplete((value, failure) -> {
            release.run();
            if (failure == null) {
                relay.complete(value);
            } else {
                relay.completeExceptionally(failure);
            }
        });
        relay.whenComplete((_, _) -> {
            if (relay.isCancelled() && result instanceof Future<?> future) {
                future.cancel(true);
            }
        });
        return relay;
    }
}
