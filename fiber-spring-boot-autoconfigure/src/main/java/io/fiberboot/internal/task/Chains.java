package io.fiberboot.internal.task;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.internal.platform.FallbackPool;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows and cancels the stage that a body has returned. That may be another fiber, which has returned another, and
 * so on for thousands: every few steps go on with a fresh stack.
 */
final class Chains {
    private static final int MOST_NESTED_STEPS = 32;

    /** An array, so that a pooled thread keeps no class of ours alive. */
    private static final ThreadLocal<int[]> DEPTH = ThreadLocal.withInitial(() -> new int[1]);

    private Chains() {}

    /** What nearly every body returns. Other classes are left to their callbacks: a minimal stage will not say. */
    static boolean isPlainlySuccessful(CompletionStage<?> stage) {
        return (stage.getClass() == CompletableFuture.class || stage instanceof CompletedFiber)
                && ((Future<?>) stage).state() == Future.State.SUCCESS;
    }

    /** Passes on the stage's value, or the original cause of its failure. */
    @SuppressWarnings("FutureReturnValueIgnored") // The outcome goes to the callback.
    static void follow(CompletionStage<?> stage, BiConsumer<@Nullable Object, @Nullable Throwable> callback) {
        stage.handle((value, failure) -> {
            boolean wrapped = failure instanceof CompletionException && failure.getCause() != null;
            runNested(() -> callback.accept(value, wrapped ? failure.getCause() : failure));
            return Boolean.TRUE;
        });
    }

    static void cancel(Fiber<?> fiber) {
        runNested(() -> fiber.cancel(true));
    }

    private static void runNested(Runnable step) {
        int[] depth = DEPTH.get();
        if (depth[0] == MOST_NESTED_STEPS) {
            FallbackPool.runCallback(Thread.currentThread().getContextClassLoader(), step);
            return;
        }
        depth[0]++;
        try {
            step.run();
        } finally {
            depth[0]--;
        }
    }
}
