package io.fiberboot.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.Mockito.inOrder;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;
import static org.springframework.boot.test.context.SpringBootTest.WebEnvironment.RANDOM_PORT;

import com.jayway.jsonpath.DocumentContext;
import io.fiberboot.sample.orders.OrderBook;
import io.fiberboot.scheduler.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.mockito.InOrder;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;

@SpringBootTest(webEnvironment = RANDOM_PORT, properties = "fiber.schedulers.default.groups.exports.queue-capacity=3")
class HttpTest {
    private final Client client;

    @Autowired
    private Scheduler scheduler;

    @MockitoSpyBean
    private OrderBook book;

    HttpTest(@Value("${local.server.port}") int port) {
        client = Client.onPort(port);
    }

    @Test
    void quoteIsAnsweredWhileExportsWait() throws Exception {
        long export;
        try (Permits _ = new Permits(scheduler)) {
            export = startExport(1);

            assertThat(client.get("quotes?product=2&quantity=3").<Map<String, Object>>read("$"))
                    .isEqualTo(Map.of("product", "Bellows", "quantity", 3, "totalCents", 13650));
            assertThat(client.get("exports/" + export).<String>read("state")).isEqualTo("WAITING");
        }
        assertThat(awaitDone(export).<Integer>read("result.rows")).isEqualTo(4000);
        client.expect(409, "DELETE", "exports/" + export);
    }

    @Test
    void promotedExportRunsFirstAndCancelledOneNever() throws Exception {
        try (Permits permits = new Permits(scheduler)) {
            long oldest = startExport(1);
            long cancelled = startExport(2);
            long promoted = startExport(3);
            assertThat(client.expect(503, "POST", "exports?customer=4")).contains("exports");

            client.expect(200, "POST", "exports/" + promoted + "/promote");
            client.expect(200, "DELETE", "exports/" + cancelled);
            DocumentContext listing = client.get("exports?watch=" + cancelled);
            assertThat(listing.<List<Integer>>read("newest[*].priority")).containsExactly(0, -10);
            assertThat(listing.<List<String>>read("watched[*].state")).containsExactly("CANCELLED");

            permits.releaseOne();
            awaitDone(oldest);
        }
        InOrder order = inOrder(book);
        order.verify(book).export(3);
        order.verify(book).export(1);
        verify(book, never()).export(2);
    }

    @Test
    void labelsAndReportsRunOnTheirOwnSchedulers() throws Exception {
        assertThat(client.json(200, "POST", "labels?order=8&pickup=2030-01-01T09:00:00Z")
                        .<String>read("contents"))
                .isEqualTo("2 x Anvil");
        assertThat(client.get("revenue").<List<String>>read("[*].product"))
                .containsExactly("Anvil", "Bellows", "Tongs", "Chisel");

        assertThat(client.get("actuator/metrics/fiber.completed?tag=scheduler:shipping")
                        .<Double>read("measurements[0].value"))
                .isOne();
        assertThat(client.get("actuator/metrics/fiber.completed?tag=scheduler:batch&tag=group:reports")
                        .<Double>read("measurements[0].value"))
                .isOne();
        assertThat(client.get("actuator/fibers?scheduler=shipping").<String>read("schedulers[0].policy.algorithm"))
                .endsWith("EarliestDeadline");
        assertThat(client.get("actuator/fibers?scheduler=batch").<String>read("schedulers[0].policy.threadPriority"))
                .isEqualTo("LOW");
    }

    @Test
    void badRequestsAreToldWhatIsWrong() throws Exception {
        assertThat(client.expect(404, "GET", "quotes?product=99")).contains("There is no product 99");
        assertThat(client.expect(400, "GET", "quotes?product=1&quantity=0")).contains("quantity must be");
        assertThat(client.expect(404, "POST", "exports/0/promote")).contains("There is no export 0");
        assertThat(client.expect(404, "POST", "labels?order=0&pickup=2030-01-01T09:00:00Z"))
                .contains("There is no order 0");
        assertThat(client.expect(400, "POST", "labels?order=1&pickup=soon")).contains("pickup");
        assertThat(client.expect(400, "POST", "race?seconds=3600")).contains("from 1 to 20");
    }

    private long startExport(int customer) throws Exception {
        return client.json(202, "POST", "exports?customer=" + customer).read("id", Long.class);
    }

    private DocumentContext awaitDone(long export) {
        return await().atMost(Duration.ofMinutes(1))
                .until(
                        () -> client.get("exports/" + export),
                        status -> status.read("state").equals("DONE"));
    }
}
