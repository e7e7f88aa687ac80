package io.fiberboot.benchmarks.spring;

import java.util.concurrent.CompletableFuture;

/** Names a method of {@link Calls} on a command line. */
public enum Route {
    FIBER,
    URGENT_FIBER,
    EXPORT_GROUP,
    VIRTUAL_THREAD,
    POOL,
    EXPORT_POOL;

    CompletableFuture<?> call(Calls calls, Runnable body) {
        return switch (this) {
            case FIBER -> calls.onFiber(body);
            case URGENT_FIBER -> calls.onUrgentFiber(body);
            case EXPORT_GROUP -> calls.inExportGroup(body);
            case VIRTUAL_THREAD -> calls.onVirtualThread(body);
            case POOL -> calls.onPool(body);
            case EXPORT_POOL -> calls.onExportPool(body);
        };
    }
}
