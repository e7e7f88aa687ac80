package io.fiberboot.sample.orders;

import static io.fiberboot.sample.orders.Workload.QUERY;
import static org.mockito.Mockito.inOrder;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.mockito.InOrder;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

/**
 * Tests the order of calls through the real proxy. It is repeatable because the scheduler has one thread and no spare,
 * and the test makes its calls from a fiber on that thread: all are queued before the first can start.
 */
@SpringBootTest(
        properties = {
            "fiber.schedulers.default.threads=1",
            "fiber.schedulers.default.spare-threads=0",
            "fiber.schedulers.shipping.spare-threads=0"
        })
class RunOrderTest {
    @MockitoBean
    private OrderBook book;

    @Autowired
    private OrderService orders;

    @Autowired
    private ExportJobs jobs;

    @Test
    void quoteOvertakesEarlierExports(@Autowired FiberManager fibers) throws Exception {
        List<Fiber<?>> calls = fibers.spawn(
                        () -> List.<Fiber<?>>of(orders.export(1, QUERY), orders.export(2, QUERY), orders.quote(3, 1)))
                .join();
        calls.forEach(Fiber::join);

        InOrder order = inOrder(book);
        order.verify(book).quote(3, 1);
        order.verify(book).exportOrders(1);
        order.verify(book).exportOrders(2);
    }

    @Test
    void promotedExportOvertakesEarlierOnes(@Autowired FiberManager fibers, @Autowired ExportController controller)
            throws Exception {
        List<Fiber<Export>> calls = fibers.spawn(() -> {
                    List<Fiber<Export>> started = List.of(jobs.start(1, QUERY), jobs.start(2, QUERY));
                    controller.promote(started.getLast().id());
                    return started;
                })
                .join();
        calls.forEach(Fiber::join);

        InOrder order = inOrder(book);
        order.verify(book).exportOrders(2);
        order.verify(book).exportOrders(1);
    }

    @Test
    void labelsArePrintedInTheOrderOfTheirPickup(@Qualifier("shippingFiberManager") FiberManager shipping) {
        Shipment evening = new Shipment(1, Instant.parse("2030-01-01T18:00:00Z"));
        Shipment morning = new Shipment(2, Instant.parse("2030-01-01T08:00:00Z"));

        shipping.spawn(() -> List.of(orders.label(evening), orders.label(morning)))
                .join()
                .forEach(Fiber::join);

        InOrder order = inOrder(book);
        order.verify(book).label(morning);
        order.verify(book).label(evening);
    }
}
