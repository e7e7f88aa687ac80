package io.fiberboot.sample.race;

import io.fiberboot.sample.orders.ExportJobs;
import io.fiberboot.sample.orders.OrderService;
import io.fiberboot.sample.orders.Workload;
import java.util.concurrent.CompletableFuture;
import org.springframework.stereotype.Component;

/** The order service itself. Its exports are listed, so the page can promote and cancel them. */
@Component
record OnFibers(OrderService orders, ExportJobs exports) implements Contender {
    @Override
    public CompletableFuture<?> quote(int product) throws InterruptedException {
        return orders.quote(product, 1);
    }

    @Override
    public CompletableFuture<?> export(int customer, Workload workload) throws InterruptedException {
        return exports.start(customer, workload);
    }

    @Override
    public void abandon(CompletableFuture<?> export) {
        export.cancel(true);
    }
}
