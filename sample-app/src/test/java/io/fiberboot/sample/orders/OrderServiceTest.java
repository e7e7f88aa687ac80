package io.fiberboot.sample.orders;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.fiberboot.fiber.Fiber;
import org.junit.jupiter.api.Test;

/** Tests with Mockito alone. Without Spring there is no proxy, so an annotated method runs on its caller. */
class OrderServiceTest {
    private static final Quote QUOTE = new Quote("Anvil", 2, 25_800);

    @Test
    void serviceIsAPlainObjectInAUnitTest() throws Exception {
        OrderBook book = mock();
        when(book.quote(1, 2)).thenReturn(QUOTE);

        assertThat(new OrderService(book).quote(1, 2)).isCompletedWithValue(QUOTE);
    }

    @Test
    void mockOfTheServiceReturnsAFiberThatHasEnded() throws Exception {
        OrderService orders = mock();
        when(orders.quote(1, 2)).thenReturn(Fiber.completed(QUOTE));
        when(orders.export(7, Workload.QUERY)).thenReturn(Fiber.failed(new IllegalStateException("The disk is full")));

        assertThat(new OrderController(orders).quote(1, 2)).isCompletedWithValue(QUOTE);
        assertThat(new ExportController(new ExportJobs(orders))
                        .start(7, Workload.QUERY)
                        .state())
                .isEqualTo(ExportStatus.State.FAILED);
    }
}
