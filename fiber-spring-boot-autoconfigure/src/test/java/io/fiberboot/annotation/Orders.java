package io.fiberboot.annotation;

import io.fiberboot.fiber.Fiber;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.beans.factory.ObjectProvider;

/** The service that the manual quotes. */
class Orders {
    private final Mailer mailer;
    private final ObjectProvider<Orders> self;

    public record Order(long id, boolean vip) {}

    interface Mailer {
        void send(long orderId);
    }

    Orders(Mailer mailer, ObjectProvider<Orders> self) {
        this.mailer = mailer;
        this.self = self;
    }

    @FiberAsync(priority = 10, timeout = "20s")
    public CompletableFuture<Integer> quote(Order order) {
        return CompletableFuture.completedFuture(order.vip() ? 90 : 100);
    }

    @FiberAsync(priorityExpression = "#order.vip ? 'urgent' : 'bulk'")
    public Fiber<Long> confirm(Order order) {
        mailer.send(order.id());
        return Fiber.completed(order.id());
    }

    public List<Fiber<Long>> confirmAll(List<Order> orders) {
        return orders.stream().map(self.getObject()::confirm).toList();
    }
}
