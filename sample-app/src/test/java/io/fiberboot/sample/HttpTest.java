package io.fiberboot.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.Mockito.doAnswer;
import static org.springframework.boot.test.context.SpringBootTest.WebEnvironment.RANDOM_PORT;

import com.jayway.jsonpath.DocumentContext;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.sample.orders.OrderBook;
import io.fiberboot.sample.orders.Workload;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mockito.stubbing.Answer;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;

@SpringBootTest(
        webEnvironment = RANDOM_PORT,
        properties = {"fiber.schedulers.default.threads=1", "fiber.schedulers.batch.groups.revenue.queue-capacity=1"})
class HttpTest {
    private final Client client;

    @MockitoSpyBean
    private OrderBook book;

    HttpTest(@Value("${local.server.port}") int port) {
        client = Client.onPort(port);
    }

    @Test
    void reportRunsOnABackgroundFiberAndProductOnAnOrdinaryOne() throws Exception {
        List<Integer> priorities = new CopyOnWriteArrayList<>();
        Answer<Object> notePriority = call -> {
            priorities.add(ThisFiber.current().orElseThrow().properties().getPriority());
            return call.callRealMethod();
        };
        doAnswer(notePriority).when(book).report(7);
        doAnswer(notePriority).when(book).product(1);

        assertThat(client.get("reports/7").<Integer>read("bytes")).isPositive();
        assertThat(client.get("products/1").<Map<String, Object>>read("$"))
                .isEqualTo(Map.of("name", "Anvil", "priceCents", 12900));

        assertThat(priorities).containsExactly(-10, 0);
    }

    @Test
    void productIsAnsweredWhileAReportComputesOnTheOnlyCarrier() throws Exception {
        AtomicBoolean computing = new AtomicBoolean();
        doAnswer(call -> {
                    computing.set(true);
                    while (computing.get()) {
                        Thread.onSpinWait();
                    }
                    return call.callRealMethod();
                })
                .when(book)
                .report(7);
        FutureTask<DocumentContext> report = new FutureTask<>(() -> client.get("reports/7"));
        Thread.ofPlatform().start(report);
        try {
            await().atMost(Duration.ofMinutes(1)).untilTrue(computing);

            assertThat(client.get("products/2").<String>read("name")).isEqualTo("Bellows");
            assertThat(report).isNotDone();
        } finally {
            computing.set(false);
        }
        assertThat(report.get().<Integer>read("id")).isEqualTo(7);
    }

    @Test
    void quoteHasThePriceOfAllItems() throws Exception {
        assertThat(client.get("quotes?product=2&quantity=3").<Map<String, Object>>read("$"))
                .isEqualTo(Map.of("product", "Bellows", "quantity", 3, "totalCents", 13650));
    }

    @ParameterizedTest
    @CsvSource({"COMPUTE, 60000", "QUERY, 4000", "WAIT, 0"})
    void exportDoesTheChosenWork(Workload workload, int rows) throws Exception {
        assertThat(awaitDone(startExport(1, workload)).<Integer>read("result.rows"))
                .isEqualTo(rows);
    }

    @Test
    void finishedExportCanBeNeitherPromotedNorCancelled() throws Exception {
        long export = startExport(1, Workload.QUERY);
        awaitDone(export);

        assertThat(client.expect(409, "POST", "exports/" + export + "/promote")).contains("has finished already");
        assertThat(client.expect(409, "DELETE", "exports/" + export)).contains("has finished already");
        assertThat(client.get("exports/" + export).<Integer>read("priority")).isEqualTo(-10);
    }

    @Test
    void exportsInFlightCanBePromotedAndCancelled() throws Exception {
        try (HeldExports _ = new HeldExports(book)) {
            startExport(1, Workload.WAIT);
            long cancelled = startExport(2, Workload.WAIT);
            long promoted = startExport(3, Workload.WAIT);

            client.expect(200, "POST", "exports/" + promoted + "/promote");
            client.expect(200, "DELETE", "exports/" + cancelled);

            DocumentContext listing = client.get("exports?watch=" + cancelled);
            assertThat(listing.<List<Integer>>read("newest[*].priority")).containsExactly(0, -10);
            assertThat(listing.<List<String>>read("watched[*].state")).containsExactly("CANCELLED");

            DocumentContext ofAnHour = client.get("exports?minAgeMillis=3600000");
            assertThat(ofAnHour.<Integer>read("inFlight")).isEqualTo(2);
            assertThat(ofAnHour.<List<?>>read("newest")).isEmpty();
        }
    }

    @Test
    void callThatAFullGroupRefusesIsA503(@Qualifier("batchFiberScheduler") Scheduler batch) throws Exception {
        ScheduleGroup group = batch.group("revenue").orElseThrow();
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        List<Fiber<Boolean>> holders = Stream.generate(() -> group.fiber().spawn(() -> release.get()))
                .limit(2)
                .toList();
        try {
            assertThat(client.expect(503, "GET", "revenue")).contains("revenue");
        } finally {
            release.complete(true);
            holders.forEach(Fiber::join);
        }
    }

    @Test
    void labelsAndRevenueRunOnTheirOwnSchedulers() throws Exception {
        assertThat(client.json(200, "POST", "labels?order=8&pickup=2030-01-01T09:00:00Z")
                        .<String>read("contents"))
                .isEqualTo("2 x Anvil");
        assertThat(client.get("revenue").<List<String>>read("[*].product"))
                .containsExactly("Anvil", "Bellows", "Tongs", "Chisel");

        assertThat(client.get("actuator/metrics/fiber.completed?tag=scheduler:shipping")
                        .<Double>read("measurements[0].value"))
                .isOne();
        assertThat(client.get("actuator/metrics/fiber.completed?tag=scheduler:batch&tag=group:revenue")
                        .<Double>read("measurements[0].value"))
                .isPositive();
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
        assertThat(client.expect(404, "GET", "parcels/0")).contains("There is no order 0");
        assertThat(client.expect(404, "GET", "products/99")).contains("There is no product 99");
        assertThat(client.expect(400, "POST", "race?seconds=3600")).contains("from 1 to 20");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            race?seconds=abc           | seconds must be a whole number, but is 'abc'.
            race?workload=SLEEP        | workload must be one of [COMPUTE, QUERY, WAIT], but is 'SLEEP'.
            labels?order=1&pickup=soon | pickup must be a time such as 2030-01-01T09:00:00Z, but is 'soon'.
            """)
    void malformedParameterIsToldWhatItMustBe(String path, String detail) throws Exception {
        assertThat(client.json(400, "POST", path).<String>read("detail")).isEqualTo(detail);
    }

    private long startExport(int customer, Workload workload) throws Exception {
        return client.json(202, "POST", "exports?customer=" + customer + "&workload=" + workload)
                .read("id", Long.class);
    }

    private DocumentContext awaitDone(long export) {
        return await().atMost(Duration.ofMinutes(1))
                .until(
                        () -> client.get("exports/" + export),
                        status -> status.read("state").equals("DONE"));
    }
}
