package io.fiberboot.sample.race;

import io.fiberboot.sample.orders.Workload;
import java.util.concurrent.CompletableFuture;

/** One way to run the two kinds of call. */
interface Contender {
    CompletableFuture<?> quote(int product) throws InterruptedException;

    CompletableFuture<?> export(int customer, Workload workload) throws InterruptedException;

    /** Ends an export early, if this contender can. Otherwise it runs to its end. */
    default void abandon(CompletableFuture<?> export) {}
}
