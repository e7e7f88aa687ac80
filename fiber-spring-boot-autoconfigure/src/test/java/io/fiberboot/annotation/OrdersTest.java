package io.fiberboot.annotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.inOrder;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.annotation.Orders.Mailer;
import io.fiberboot.annotation.Orders.Order;
import io.fiberboot.autoconfigure.FiberAutoConfiguration;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.mockito.InOrder;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

/** The tests that the manual quotes. */
@SpringBootTest(
        classes = {Orders.class, OrdersTest.OnTheTestThread.class},
        webEnvironment = SpringBootTest.WebEnvironment.NONE,
        properties = {"fiber.priorities.urgent=10", "fiber.priorities.bulk=-10"})
@ImportAutoConfiguration(FiberAutoConfiguration.class)
@DirtiesContext(classMode = DirtiesContext.ClassMode.AFTER_EACH_TEST_METHOD)
class OrdersTest {

    @Configuration(proxyBeanMethods = false)
    static class OnTheTestThread {
        @Bean
        FiberManager defaultFiberManager() {
            return FiberManager.onCurrentThread(new RoundRobin());
        }
    }

    @MockitoBean
    Mailer mailer;

    @Autowired
    Orders orders;

    @Test
    void vipIsConfirmedFirst() {
        List<Fiber<Long>> calls = orders.confirmAll(List.of(new Order(1, false), new Order(2, true)));

        calls.forEach(Fiber::join); // Nothing runs before this line.

        InOrder sent = inOrder(mailer);
        sent.verify(mailer).send(2);
        sent.verify(mailer).send(1);
    }

    @Test
    void waitingCallCanBePromotedOrCancelled() {
        Fiber<Long> other = orders.confirm(new Order(1, false));
        Fiber<Long> confirmation = orders.confirm(new Order(2, false));
        boolean inTime = confirmation.promote(10);
        boolean stopped = other.cancel(true);

        assertThat(confirmation.join()).isEqualTo(2);
        assertThat(inTime).isTrue();
        assertThat(confirmation.promote(20)).isFalse();
        assertThat(stopped).isTrue();
        verify(mailer, never()).send(1);
    }

    @Test
    void severalCallsAreJoinedAtOnce() {
        Fiber<Long> first = orders.confirm(new Order(1, false));
        Fiber<Long> second = orders.confirm(new Order(2, false));
        Fiber.allOf(first, second).join();

        assertThat(List.of(first.resultNow(), second.resultNow())).containsExactly(1L, 2L);
    }

    @Test
    void quoteIsLowerForAVip() {
        assertThat(orders.quote(new Order(1, true)).join()).isEqualTo(90);
    }

    record Checkout(Orders orders) {
        String finish(Order order) {
            return orders.confirm(order)
                    .handle((_, failure) -> failure == null ? "confirmed" : "pending")
                    .join();
        }
    }

    @Test
    void checkoutSurvivesAFailedConfirmation() {
        Orders failing = mock(Orders.class);
        when(failing.confirm(any())).thenReturn(Fiber.failed(new IllegalStateException("no mail")));

        assertThat(new Checkout(failing).finish(new Order(7, false))).isEqualTo("pending");
    }
}
