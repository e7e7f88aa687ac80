package io.fiberboot.clients;

import static io.fiberboot.clients.Service.within;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fiberboot.clients.Upstream.Seen;
import io.fiberboot.fiber.ThisFiber;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.beans.BeanUtils;
import org.springframework.cloud.openfeign.EnableFeignClients;
import org.springframework.cloud.openfeign.FeignClient;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.NettyDataBufferFactory;
import org.springframework.http.HttpMethod;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.client.HttpServerErrorException;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.client.support.RestClientAdapter;
import org.springframework.web.reactive.function.BodyInserters;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;
import reactor.core.publisher.Mono;

/** What each kind of client tells a peer, and keeps from a stranger. */
class PeerHeadersTest {
    private static final String PRIORITY = "Fiber-Priority";
    private static final String EXPECT_WITHIN = "Expect-Within";
    private static final Duration MINUTE = Duration.ofMinutes(1);

    interface Inventory {
        @GetExchange
        String get(URI uri);
    }

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    abstract static class Contract {
        Upstream upstream;
        Service service;
        /** Each takes a URL and returns the body. */
        List<UnaryOperator<String>> clients;

        private final String factory;
        private final String connector;

        Contract(String factory, String connector) {
            this.factory = factory;
            this.connector = connector;
        }

        Service start(String... more) {
            List<String> settings = new ArrayList<>(List.of(
                    Upstream.PEERS,
                    "spring.http.client.factory=" + factory,
                    "spring.http.clients.imperative.factory=" + factory,
                    "spring.http.reactiveclient.connector=" + connector,
                    "spring.http.clients.reactive.connector=" + connector));
            settings.addAll(List.of(more));
            return new Service(Service.Plain.class, settings.toArray(String[]::new));
        }

        @BeforeAll
        void startService() throws IOException {
            upstream = new Upstream();
            service = start();
            var rest = service.restClient();
            RestTemplate template = restTemplate();
            Inventory inventory = HttpServiceProxyFactory.builderFor(RestClientAdapter.create(rest))
                    .build()
                    .createClient(Inventory.class);
            WebClient web = webClient();
            clients = List.of(
                    url -> rest.get().uri(url).retrieve().body(String.class),
                    url -> template.getForObject(url, String.class),
                    url -> inventory.get(URI.create(url)),
                    url -> web.get()
                            .uri(url)
                            .retrieve()
                            .bodyToMono(String.class)
                            .block());
        }

        /** The builder has another package in Boot 4. */
        private RestTemplate restTemplate() {
            Object builder = service.context.getBean("restTemplateBuilder");
            return (RestTemplate)
                    ReflectionUtils.invokeMethod(BeanUtils.findMethod(builder.getClass(), "build"), builder);
        }

        WebClient webClient() {
            return service.context.getBean(WebClient.Builder.class).build();
        }

        @AfterAll
        void stop() {
            service.close();
            upstream.close();
        }

        @BeforeEach
        void forget() {
            upstream.seen.clear();
        }

        /** Returns the request that had the answer. */
        Seen answered(Callable<?> call) throws Exception {
            assertThat(service.call(-10, call).get()).isEqualTo("done");
            return upstream.seen.getLast();
        }

        static void assertTold(Seen request) {
            assertThat(request.headers().get(PRIORITY)).containsExactly("-10");
            assertThat(request.headers().get(EXPECT_WITHIN))
                    .singleElement()
                    .asString()
                    .matches("\\d+\\.\\d{3}");
            assertThat(Double.parseDouble(request.header(EXPECT_WITHIN))).isBetween(0.001, 60.0);
        }

        static void assertToldNothing(Seen request) {
            assertThat(request.header(PRIORITY)).isNull();
            assertThat(request.header(EXPECT_WITHIN)).isNull();
        }

        @Test
        void peerIsToldThePriorityAndAnyDeadline() throws Exception {
            for (UnaryOperator<String> client : clients) {
                assertTold(answered(within(MINUTE, () -> client.apply(upstream.peer("/end")))));
                Seen unhurried = answered(() -> client.apply(upstream.peer("/end")));
                assertThat(unhurried.header(PRIORITY)).isEqualTo("-10");
                assertThat(unhurried.header(EXPECT_WITHIN)).isNull();
            }
        }

        @Test
        void strangerIsToldNothingEvenAfterARedirect() throws Exception {
            for (UnaryOperator<String> client : clients) {
                assertToldNothing(answered(within(MINUTE, () -> client.apply(upstream.stranger("/end")))));
                assertToldNothing(answered(within(MINUTE, () -> client.apply(upstream.stranger("/here/302")))));
                assertToldNothing(answered(within(MINUTE, () -> client.apply(upstream.peer("/away/302")))));
                assertToldNothing(answered(within(MINUTE, () -> client.apply(upstream.peer("/away/307")))));
                assertTold(answered(within(MINUTE, () -> client.apply(upstream.peer("/here/302")))));
            }
        }

        @Test
        void callWhoseTimeHasRunOutIsNotSentUnlessItIsShieldedOrForAStranger() throws Exception {
            for (UnaryOperator<String> client : clients) {
                forget();
                assertThatThrownBy(
                                service.call(0, within(Duration.ZERO, () -> client.apply(upstream.peer("/end"))))::get)
                        .hasRootCauseInstanceOf(SocketTimeoutException.class);
                assertThat(upstream.seen).isEmpty();

                answered(within(Duration.ZERO, () -> client.apply(upstream.stranger("/end"))));
                Seen cleanUp = answered(
                        within(Duration.ZERO, () -> ThisFiber.shielded(() -> client.apply(upstream.peer("/end")))));
                assertThat(cleanUp.header(EXPECT_WITHIN)).isNull();
            }
        }

        @Test
        void refusalReachesTheCallerAndIsNotRepeated() {
            assertThatThrownBy(() -> clients.getFirst().apply(upstream.peer("/refuse")))
                    .isInstanceOf(HttpServerErrorException.ServiceUnavailable.class);
            assertThat(upstream.seen).hasSize(1);
        }

        @Test
        void bodyIsStreamed() throws Exception {
            Seen upload = answered(() -> service.restClient()
                    .post()
                    .uri(upstream.peer("/end"))
                    .body(body -> body.write(new byte[100_000]))
                    .retrieve()
                    .body(String.class));

            assertThat(upload.body()).hasSize(100_000);
            assertThat(upload.header("Transfer-Encoding")).isEqualTo("chunked");
            assertThat(upload.header(PRIORITY)).isEqualTo("-10");
        }

        List<UnaryOperator<String>> posters() {
            return List.of(
                    url -> service.restClient()
                            .method(HttpMethod.POST)
                            .uri(url)
                            .header("Authorization", "Bearer test")
                            .body("order")
                            .retrieve()
                            .body(String.class),
                    url -> webClient()
                            .post()
                            .uri(url)
                            .header("Authorization", "Bearer test")
                            .bodyValue("order")
                            .retrieve()
                            .bodyToMono(String.class)
                            .block());
        }

        void assertRedirectsPosts(UnaryOperator<String> poster) throws Exception {
            Seen repeated = answered(() -> poster.apply(upstream.peer("/here/307")));
            assertThat(List.of(repeated.method(), repeated.body())).containsExactly("POST", "order");
            assertThat(repeated.header("Authorization")).isEqualTo("Bearer test");

            Seen other = answered(() -> poster.apply(upstream.peer("/away/303")));
            assertThat(List.of(other.method(), other.body())).containsExactly("GET", "");
            assertThat(other.header("Authorization")).isNull();
            assertToldNothing(other);
        }
    }

    /** The clients whose redirects the starter follows. */
    abstract static class Helped extends Contract {
        Helped(String client) {
            super(client, client);
        }

        @Test
        void redirectOfAPostKeepsItsMeaningAndCredentialsStayAtTheirOrigin() throws Exception {
            for (UnaryOperator<String> poster : posters()) {
                assertRedirectsPosts(poster);
            }
        }

        @Test
        void strangerCannotChooseWhereCredentialsAreUsed() throws Exception {
            for (UnaryOperator<String> poster : posters()) {
                assertThat(answered(() -> poster.apply(upstream.peer("/detour")))
                                .header("Authorization"))
                        .isNull();
            }
        }

        @Test
        void callWhoseTimeRunsOutInAnInterceptorIsNotSent() throws Exception {
            var slow = service.restClient()
                    .mutate()
                    .requestInterceptor((request, body, next) -> {
                        await().pollInSameThread()
                                .until(() -> !ThisFiber.timeLeft().orElseThrow().isPositive());
                        return next.execute(request, body);
                    })
                    .build();
            Callable<String> call =
                    () -> slow.get().uri(upstream.peer("/end")).retrieve().body(String.class);

            assertThatThrownBy(service.call(0, within(Duration.ofMillis(300), call))::get)
                    .hasRootCauseInstanceOf(SocketTimeoutException.class);
            assertThat(upstream.seen).isEmpty();
        }

        @Test
        void peersRedirectHasTheMethodAndBodyThatTheClientItselfWouldSend() throws Exception {
            for (UnaryOperator<String> poster : posters()) {
                for (int status : List.of(301, 302, 303, 307, 308)) {
                    Seen own = answered(() -> poster.apply(upstream.stranger("/here/" + status)));
                    Seen ours = answered(() -> poster.apply(upstream.peer("/here/" + status)));

                    assertThat(ours.method()).as("after a %d", status).isEqualTo(own.method());
                    assertThat(ours.body()).isEqualTo(own.method().equals("GET") ? "" : own.body());
                }
            }
        }
    }

    @Nested
    class Apache extends Contract {
        Apache() {
            super("http-components", "jdk");
        }

        @Test
        void strangerIsToldNothingWithoutTheGateEither() throws Exception {
            try (Service ungated = start("fiber.http.enabled=false")) {
                ungated.restClient()
                        .get()
                        .uri(upstream.peer("/away/302"))
                        .retrieve()
                        .toBodilessEntity();

                assertThat(upstream.seen)
                        .extracting(seen -> seen.header(PRIORITY))
                        .containsExactly("0", null);
                assertThat(ungated.meters().find("fiber.http.wait").timers()).isEmpty();
            }
        }
    }

    @Nested
    class Jdk extends Helped {
        Jdk() {
            super("jdk");
        }

        @Test
        void redirectIsNotFollowedIfTheApplicationSaysSo() {
            try (Service strict =
                    start("spring.http.client.redirects=dont-follow", "spring.http.clients.redirects=dont-follow")) {
                var response = strict.restClient()
                        .get()
                        .uri(upstream.peer("/away/302"))
                        .retrieve()
                        .toBodilessEntity();

                assertThat(response.getStatusCode().value()).isEqualTo(302);
            }
        }
    }

    @Nested
    class Reactor extends Helped {
        Reactor() {
            super("reactor");
        }

        @Test
        void bodyThatARedirectDropsIsReleased() {
            List<ByteBuf> bodies = new CopyOnWriteArrayList<>();
            Mono<DataBuffer> body = Mono.fromSupplier(() -> {
                bodies.add(Unpooled.copiedBuffer(new byte[10]));
                return new NettyDataBufferFactory(ByteBufAllocator.DEFAULT).wrap(bodies.getLast());
            });

            var call = webClient().post().uri(upstream.peer("/here/303")).body(BodyInserters.fromDataBuffers(body));
            call.retrieve().toBodilessEntity().block();

            assertThat(bodies).hasSize(2);
            await().until(() -> bodies.stream().allMatch(buffer -> buffer.refCnt() == 0));
        }
    }

    @Nested
    class Jetty extends Contract {
        Jetty() {
            super("jetty", "jdk");
        }

        @Test
        void redirectOfAPostKeepsItsMeaning() throws Exception {
            assertRedirectsPosts(posters().getFirst());
        }

        @Test
        void uploadThatCannotBeRepeatedIsNotRedirected() {
            for (String url : List.of(upstream.stranger("/here/307"), upstream.peer("/here/307"))) {
                InputStream upload = new ByteArrayInputStream(new byte[10]);
                var call = service.restClient().post().uri(url).body(upload::transferTo);

                assertThat(call.retrieve().toBodilessEntity().getStatusCode().value())
                        .isEqualTo(307);
            }
            assertThat(upstream.seen).hasSize(2);
        }
    }

    @Nested
    class Simple extends Contract {
        Simple() {
            super("simple", "jdk");
        }
    }

    @FeignClient(name = "stock", url = "${stock.url}")
    interface Stock {
        @GetMapping("/end")
        String get();

        @GetMapping("/end")
        String get(URI elsewhere);

        @GetMapping("/{where}/302")
        String redirected(@PathVariable("where") String where);

        @PostMapping("/here/307")
        String order(@RequestBody String order);
    }

    @FeignClient("inventory")
    interface Balanced {
        @GetMapping("/away/302")
        String get();
    }

    @EnableFeignClients(clients = {Stock.class, Balanced.class})
    static class WithFeign {}

    @Test
    void openFeignFollowsTheRedirectOfALoadBalancedPeer() throws Exception {
        try (Upstream upstream = new Upstream();
                Service service = new Service(
                        WithFeign.class,
                        "fiber.http.peers=inventory",
                        "stock.url=" + upstream.peer(""),
                        "spring.cloud.discovery.client.simple.instances.inventory[0].uri=" + upstream.peer(""))) {
            assertThat(service.context.getBean(Balanced.class).get()).isEqualTo("done");

            assertThat(upstream.seen).extracting(seen -> seen.header(PRIORITY)).containsExactly("0", null);
        }
    }

    @Test
    void openFeignTellsPeersOnly() throws Exception {
        try (Upstream upstream = new Upstream();
                Service service = new Service(WithFeign.class, Upstream.PEERS, "stock.url=" + upstream.peer(""))) {
            Stock stock = service.context.getBean(Stock.class);
            service.call(-10, within(MINUTE, () -> stock.get() + stock.get(URI.create(upstream.stranger("")))))
                    .get();

            Contract.assertTold(upstream.seen.getFirst());
            Contract.assertToldNothing(upstream.seen.getLast());

            assertThat(service.call(-10, within(MINUTE, () -> stock.redirected("away")))
                            .get())
                    .isEqualTo("done");
            Contract.assertToldNothing(upstream.seen.getLast());
            assertThat(service.call(-10, within(MINUTE, () -> stock.order("order")))
                            .get())
                    .isEqualTo("done");
            Contract.assertTold(upstream.seen.getLast());
            assertThat(upstream.seen.getLast().body()).isEqualTo("order");
        }
    }
}
