package io.fiberboot.sample.race;

import io.fiberboot.sample.orders.OrderBook;
import io.fiberboot.sample.orders.Workload;
import java.util.concurrent.CompletableFuture;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Component;

/** The order service as it would be without fibers. Cancelling one of these futures would not stop its work. */
@Component
class OnVirtualThreads implements Contender {
    private final OrderBook orders;

    OnVirtualThreads(OrderBook orders) {
        this.orders = orders;
    }

    @Async("virtualThreads")
    @Override
    public CompletableFuture<?> quote(int product) throws InterruptedException {
        return CompletableFuture.completedFuture(orders.quote(product, 1));
    }

    @Async("virtualThreads")
    @Override
    public CompletableFuture<?> export(int customer, Workload workload) throws InterruptedException {
        return CompletableFuture.completedFuture(workload.export(orders, customer));
    }
}
