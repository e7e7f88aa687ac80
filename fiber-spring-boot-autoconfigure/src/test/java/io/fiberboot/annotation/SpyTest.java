package io.fiberboot.annotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.verify;

import io.fiberboot.annotation.Orders.Mailer;
import io.fiberboot.annotation.Orders.Order;
import io.fiberboot.autoconfigure.FiberAutoConfiguration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;
import org.springframework.test.util.AopTestUtils;

/** The test with a spy that the manual quotes. */
@SpringBootTest(
        classes = Orders.class,
        webEnvironment = SpringBootTest.WebEnvironment.NONE,
        properties = {"fiber.priorities.urgent=10", "fiber.priorities.bulk=-10"})
@ImportAutoConfiguration(FiberAutoConfiguration.class)
@DirtiesContext
class SpyTest {
    @MockitoBean
    Mailer mailer;

    @MockitoSpyBean
    Orders orders;

    @Test
    void stubbedQuoteIsReturned() {
        Orders spy = AopTestUtils.getUltimateTargetObject(orders);
        doReturn(CompletableFuture.completedFuture(1)).when(spy).quote(any());

        assertThat(orders.quote(new Order(7, false)).join()).isEqualTo(1);
        verify(spy).quote(new Order(7, false));
    }
}
