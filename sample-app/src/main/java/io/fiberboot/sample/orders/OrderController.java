package io.fiberboot.sample.orders;

import io.fiberboot.fiber.Fiber;
import java.time.Instant;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** A fiber is a {@code CompletableFuture}, so Spring MVC frees the request's thread until it completes. */
@RestController
class OrderController {
    private final OrderService orders;

    OrderController(OrderService orders) {
        this.orders = orders;
    }

    @GetMapping("/quotes")
    Fiber<Quote> quote(@RequestParam int product, @RequestParam(defaultValue = "1") int quantity)
            throws InterruptedException {
        if (quantity < 1) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST, "quantity must be 1 or more, but is " + quantity + ".");
        }
        return orders.quote(product, quantity);
    }

    @PostMapping("/labels")
    Fiber<Label> label(@RequestParam long order, @RequestParam Instant pickup) {
        return orders.label(new Shipment(order, pickup));
    }

    @GetMapping("/revenue")
    Fiber<List<Revenue>> revenue() {
        return orders.revenue();
    }
}
