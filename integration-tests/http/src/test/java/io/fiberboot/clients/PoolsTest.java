package io.fiberboot.clients;

import static io.fiberboot.clients.Service.within;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.http.FiberHttp;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ConnectionRequestTimeoutException;
import org.apache.hc.core5.util.Timeout;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

/** Real calls through Apache HttpClient's pool, which has five connections for a host. */
class PoolsTest {
    private static Service service;

    private final Upstream upstream = new Upstream();
    private final List<Fiber<?>> calls = new ArrayList<>();
    private RestClient client = service.restClient();

    static class WithPool {
        @Bean
        PoolingHttpClientConnectionManager pool() {
            return new PoolingHttpClientConnectionManager();
        }
    }

    PoolsTest() throws IOException {}

    @BeforeAll
    static void start() {
        service = new Service(
                WithPool.class,
                Upstream.PEERS,
                "spring.http.client.read-timeout=20s",
                "spring.http.clients.read-timeout=20s");
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    @AfterEach
    void finish() {
        upstream.release.complete(true);
        await().until(() -> calls.stream().allMatch(Fiber::isDone) && service.waiting() == 0);
        upstream.close();
    }

    private String get(String path) {
        return client.get().uri(upstream.peer(path)).retrieve().body(String.class);
    }

    /** Makes calls that are held in the middle of their responses, and waits until so many are. */
    private void flood(int priority, int count, int served) throws Exception {
        for (int index = 0; index < count; index++) {
            calls.add(service.call(priority, () -> get("/stream")));
        }
        await().until(() -> upstream.seen.size() == served && service.waiting() == count - served);
    }

    private void assertUrgentCallPassesAFlood() throws Exception {
        for (int index = 0; index < 20; index++) {
            calls.add(service.call(-10, () -> get("/slow")));
        }
        await().until(() -> upstream.seen.size() == 4);

        assertThat(service.call(0, () -> get("/end")).get()).isEqualTo("done");
        assertThat(upstream.seen).hasSize(5);
    }

    private static RestClient over(PoolingHttpClientConnectionManager pool, Timeout timeout) {
        return RestClient.builder()
                .requestFactory(new HttpComponentsClientHttpRequestFactory(HttpClients.custom()
                        .setConnectionManager(pool)
                        .setDefaultRequestConfig(RequestConfig.custom()
                                .setConnectionRequestTimeout(timeout)
                                .build())
                        .build()))
                .build();
    }

    @Test
    void urgentCallPassesAFloodInAClientOfSpringBoots() throws Exception {
        assertUrgentCallPassesAFlood();

        assertThat(service.meters()
                        .get("fiber.http.wait")
                        .tags("peer", "localhost", "priority", "low")
                        .timer()
                        .count())
                .isGreaterThanOrEqualTo(4);
    }

    @Test
    void urgentCallPassesAFloodInAPoolThatIsABean() throws Exception {
        client = over(service.context.getBean(PoolingHttpClientConnectionManager.class), Timeout.ofMinutes(1));

        assertUrgentCallPassesAFlood();
    }

    @Test
    void urgentCallPassesAFloodInAPoolOfTheApplications() throws Exception {
        PoolingHttpClientConnectionManager pool = FiberHttp.prioritize(
                PoolingHttpClientConnectionManagerBuilder.create().build());
        client = over(pool, Timeout.ofMinutes(1));

        assertUrgentCallPassesAFlood();
    }

    @Test
    void openResponseHoldsItsConnectionAndTheNextCallerGetsTheLibrarysTimeout() throws Exception {
        client = over(service.context.getBean(PoolingHttpClientConnectionManager.class), Timeout.ofMilliseconds(50));
        double before = service.meters()
                .get("fiber.http.timeouts")
                .tag("peer", "localhost")
                .counter()
                .count();
        List<ClientHttpResponse> open = new ArrayList<>();
        for (int count = 0; count < 5; count++) {
            open.add(client.get().uri(upstream.peer("/end")).exchange((_, response) -> response, false));
        }

        assertThatThrownBy(() -> get("/end")).hasCauseInstanceOf(ConnectionRequestTimeoutException.class);
        assertThat(service.meters()
                        .get("fiber.http.timeouts")
                        .tag("peer", "localhost")
                        .counter()
                        .count())
                .isEqualTo(before + 1);
        open.removeLast().close();
        assertThat(get("/end")).isEqualTo("done");
        open.forEach(ClientHttpResponse::close);
    }

    @Test
    void callsThatAreCancelledWhileTheyWaitOrReadLeakNothing() throws Exception {
        flood(0, 10, 5);
        calls.forEach(call -> call.cancel(true));
        await().until(() -> service.waiting() == 0);

        CountDownLatch open = new CountDownLatch(5);
        for (int count = 0; count < 5; count++) {
            calls.add(service.call(0, whileOpen(() -> {
                open.countDown();
                return upstream.release.get();
            })));
        }
        open.await();
    }

    @Test
    void callToAPeerWaitsNoLongerThanItsDeadline() throws Exception {
        flood(0, 5, 5);

        assertThatThrownBy(service.call(0, within(Duration.ofMillis(300), () -> get("/end")))::get)
                .hasRootCauseInstanceOf(IOException.class);
        assertThat(upstream.seen).hasSize(5);
    }

    @Test
    void peerIsToldTheTimeThatIsLeftAfterTheWait() throws Exception {
        flood(0, 5, 5);
        Fiber<?> late = service.call(0, within(Duration.ofMinutes(1), () -> get("/end")));
        await().until(() -> service.waiting() == 1);
        long since = System.nanoTime();
        await().until(() -> System.nanoTime() - since > Duration.ofMillis(200).toNanos());
        upstream.release.complete(true);
        late.get();

        assertThat(Double.parseDouble(upstream.seen.getLast().header("Expect-Within")))
                .isLessThan(59.8);
    }

    @Test
    void callsInsideOpenResponsesGetTheReserveEvenThroughAFutureThatCannotBeSeenInto() throws Exception {
        CountDownLatch open = new CountDownLatch(4);
        for (int count = 0; count < 4; count++) {
            calls.add(service.call(-10, whileOpen(() -> {
                open.countDown();
                open.await();
                CompletableFuture<String> opaque = new CompletableFuture<>();
                service.call(-10, () -> opaque.complete(get("/end")));
                return get("/end") + opaque.get();
            })));
        }

        for (Fiber<?> call : calls) {
            assertThat(call.get()).isEqualTo("donedone");
        }
    }

    private Callable<Object> whileOpen(Callable<?> body) {
        return () -> {
            try (ClientHttpResponse _ =
                    client.get().uri(upstream.peer("/end")).exchange((_, response) -> response, false)) {
                return body.call();
            }
        };
    }
}
