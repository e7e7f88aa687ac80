package io.fiberboot.benchmarks.spring;

import io.fiberboot.annotation.FiberAsync;
import java.util.concurrent.CompletableFuture;
import org.springframework.scheduling.annotation.Async;

/** The same method under each annotation. */
class Calls {
    @FiberAsync
    public CompletableFuture<Boolean> onFiber(Runnable body) {
        return run(body);
    }

    @FiberAsync(priority = 10)
    public CompletableFuture<Boolean> onUrgentFiber(Runnable body) {
        return run(body);
    }

    @FiberAsync(priority = -10, group = "exports")
    public CompletableFuture<Boolean> inExportGroup(Runnable body) {
        return run(body);
    }

    @Async("virtualThreads")
    public CompletableFuture<Boolean> onVirtualThread(Runnable body) {
        return run(body);
    }

    @Async("pool")
    public CompletableFuture<Boolean> onPool(Runnable body) {
        return run(body);
    }

    @Async("exportPool")
    public CompletableFuture<Boolean> onExportPool(Runnable body) {
        return run(body);
    }

    private static CompletableFuture<Boolean> run(Runnable body) {
        body.run();
        return CompletableFuture.completedFuture(true);
    }
}
