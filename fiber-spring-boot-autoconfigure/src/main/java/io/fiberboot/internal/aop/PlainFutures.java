package io.fiberboot.internal.aop;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/** Turns a {@link Future} that offers no callback into a stage. */
final class PlainFutures {
    private PlainFutures() {}

    /**
     * An unfinished future is awaited on a virtual thread, until the call ends. It is never cancelled, as others may be
     * waiting for it too.
     */
    static CompletionStage<Object> toStage(Future<?> future, CompletionStage<?> callEnded) {
        CompletableFuture<Object> stage = new CompletableFuture<>();
        if (future.isDone()) {
            relay(future, stage);
        } else {
            Thread waiter = Thread.startVirtualThread(() -> relay(future, stage));
            var _ = callEnded.thenRun(waiter::interrupt);
        }
        return stage;
    }

    private static void relay(Future<?> future, CompletableFuture<Object> stage) {
        try {
            stage.complete(future.get());
        } catch (ExecutionException e) {
            stage.completeExceptionally(e.getCause() == null ? e : e.getCause());
        } catch (InterruptedException | RuntimeException e) {
            stage.completeExceptionally(e);
        }
    }
}
