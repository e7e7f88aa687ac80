package io.fiberboot.sample.orders;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import java.util.List;
import org.springframework.stereotype.Service;

/** Says where each kind of work runs, and how urgent it is. */
@Service
public class OrderService {
    private final OrderBook orders;

    public OrderService(OrderBook orders) {
        this.orders = orders;
    }

    /** A customer is waiting for this, so it goes first. */
    @FiberAsync(priority = 10)
    public Fiber<Quote> quote(int product, int quantity) throws InterruptedException {
        return Fiber.completed(orders.quote(product, quantity));
    }

    /** Background work. It gets the processors and the connections that the others leave. */
    @FiberAsync(priority = -10)
    public Fiber<Export> export(int customer, Workload workload) throws InterruptedException {
        return Fiber.completed(workload.export(orders, customer));
    }

    /** This is ordered by the time of the pickup. See {@link ShippingConfiguration}. */
    @FiberAsync(scheduler = "shipping")
    public Fiber<Label> label(Shipment shipment) {
        return Fiber.completed(orders.label(shipment));
    }

    /** This runs on a thread to which the operating system gives little time while others want it. */
    @FiberAsync(scheduler = "batch", group = "revenue")
    public Fiber<List<Revenue>> revenue() {
        return Fiber.completed(orders.revenue());
    }
}
