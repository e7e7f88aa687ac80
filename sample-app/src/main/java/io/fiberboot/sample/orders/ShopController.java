package io.fiberboot.sample.orders;

import io.fiberboot.annotation.FiberPriority;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** An ordinary, synchronous controller. With {@code fiber.web.enabled}, each of its requests runs on a fiber. */
@RestController
class ShopController {
    private final OrderBook orders;

    ShopController(OrderBook orders) {
        this.orders = orders;
    }

    /** A customer is waiting for this. It needs no annotation. */
    @GetMapping("/products/{id}")
    Product product(@PathVariable int id) {
        return orders.product(id);
    }

    /** Holds a connection for 250 ms, so the pool limits how many are answered in a second. */
    @GetMapping("/parcels/{order}")
    Parcel parcel(@PathVariable long order) throws InterruptedException {
        return orders.track(order);
    }

    /** Computes for about 50 ms. Other requests overtake it, even in the middle of that. */
    @GetMapping("/reports/{id}")
    @FiberPriority(-10)
    Report report(@PathVariable long id) {
        return orders.report(id);
    }
}
