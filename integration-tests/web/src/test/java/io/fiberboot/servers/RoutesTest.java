package io.fiberboot.servers;

import static io.fiberboot.servers.Server.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import com.zaxxer.hikari.HikariDataSource;
import io.fiberboot.fiber.FiberContext;
import io.micrometer.core.instrument.Meter;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing is marked. The server has two carriers, five connections and room for 16 requests. */
class RoutesTest {
    private static final int CARRIERS = 2;
    private static final int CONNECTIONS = 5;

    private static Server server;

    @BeforeAll
    static void start() {
        server = new Server(
                Unmarked.class,
                "spring.profiles.active=classified",
                "spring.datasource.hikari.maximum-pool-size=" + CONNECTIONS,
                "management.endpoint.health.show-components=always",
                "fiber.schedulers.default.threads=" + CARRIERS,
                "fiber.web.capacity=16");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @AfterEach
    void nothingIsLeftOver() {
        server.signals.release();
        server.awaitInProgress(0);
        server.signals.reset();
    }

    private static List<CompletableFuture<HttpResponse<String>>> flood(HttpRequest.Builder request, int clients) {
        return Stream.generate(() -> server.send(request)).limit(clients).toList();
    }

    private static void awaitSignals(String signal, int count) {
        eventually().until(() -> Collections.frequency(server.signals.handled, signal) >= count);
    }

    private static double meter(String name, String route) {
        Meter meter = server.meters()
                .get("fiber.web.route." + name)
                .tag("route", route)
                .meter();
        return meter.measure().iterator().next().getValue();
    }

    @Test
    void queryIsAnsweredWhileAnEndpointComputesWithoutPauseOnEveryCarrier() {
        assertThat(server.get("/query")).isEqualTo("answer");
        var computing = flood(server.request("/compute"), CARRIERS);
        awaitSignals("compute", CARRIERS);

        for (int query = 0; query < 5; query++) {
            assertThat(server.get("/query")).isEqualTo("answer");
        }
        assertThat(computing).noneMatch(CompletableFuture::isDone);

        server.signals.release();
        eventually().until(() -> meter("carrier.time", "Front.compute") > 0);
    }

    @Test
    void queryAndHealthCheckGetAConnectionWhileAnEndpointHoldsAllThatItMay() {
        assertThat(server.get("/query")).isEqualTo("answer");
        var holding = flood(server.request("/hold"), 2 * CONNECTIONS);
        awaitSignals("hold", CONNECTIONS - 1);
        eventually()
                .until(() -> server.meters().get("fiber.jdbc.waiting").gauge().value() == CONNECTIONS + 1);

        assertThat(server.get("/query")).isEqualTo("answer");
        assertThat(JsonPath.<String>read(server.get("/actuator/health"), "$.components.db.status"))
                .isEqualTo("UP");
        assertThat(meter("requests", "Unmarked.hold")).isEqualTo(holding.size());

        server.signals.release();
        assertThat(holding).allMatch(response -> response.join().statusCode() == 200);
    }

    @Test
    void quietTenantIsServedWhileALoudOneFillsTheCapacityAndTheFilters() {
        flood(server.request("/block").header("Tenant", "loud"), 12);
        awaitSignals("block", 12);
        flood(server.request("/block").header("Tenant", "loud").header("Slow", "yes"), 20);
        awaitSignals("filter", 20);

        assertThat(server.send(server.request("/block").header("Tenant", "loud"))
                        .join()
                        .statusCode())
                .isEqualTo(503);
        var quiet = server.send(server.request("/block").header("Tenant", "quiet"));
        awaitSignals("block", 13);

        List<Map<String, Object>> routes = JsonPath.read(server.get("/actuator/fibers"), "$.routes");
        assertThat(routes)
                .anySatisfy(route -> assertThat(route)
                        .containsEntry("name", "Front.block")
                        .containsEntry("inProgress", 33)
                        .containsEntry("refused", 1));
        assertThat(routes)
                .isSortedAccordingTo(Comparator.comparingInt(
                        route -> -(int) route.get("carrierMillis") - (int) route.get("connectionMillis")));
        server.signals.release();
        assertThat(quiet.join().statusCode()).isEqualTo(200);
    }

    @Test
    void inventedPathsMakeNoRoutes() {
        server.get("/nowhere");
        server.get("/find/0");
        server.awaitInProgress(0);
        Set<String> before = routeTags();

        for (int invented = 1; invented < 10; invented++) {
            assertThat(server.send("/nowhere/" + invented).join().statusCode()).isEqualTo(404);
            assertThat(server.send("/find/" + invented).join().statusCode()).isEqualTo(200);
        }

        assertThat(routeTags()).isEqualTo(before).contains("default", "server");
    }

    private static Set<String> routeTags() {
        return server.meters().getMeters().stream()
                .map(meter -> meter.getId().getTag("route"))
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
    }

    @Test
    void overloadsAndNamesakesAreRoutesOfTheirOwn() {
        assertThat(server.get("/find")).isEqualTo("<web:Unmarked.find() 0>");
        assertThat(server.get("/find/1")).isEqualTo("<web:Unmarked.find(String) 0>");
        assertThat(server.get("/twins/first")).isEqualTo("<web:" + Unmarked.First.Twin.class.getName() + ".get 0>");
        assertThat(server.get("/twins/second")).isEqualTo("<web:" + Unmarked.Second.Twin.class.getName() + ".get 0>");
    }

    @Test
    void callsOfARouteCountAsItsOwn() {
        assertThat(server.get("/delegate")).isEqualTo("answer");

        eventually().until(() -> meter("connection.time", "Unmarked.delegate") > 0);
    }

    /** A holder keeps running statements, so a call that nobody waited for would go on waiting. */
    @ParameterizedTest
    @ValueSource(strings = {"/delegate", "/delegate/stage"})
    void returnedCallWaitsForAConnectionOnlyAsLongAsItsRequestWould(String path) throws Exception {
        DataSource pool = server.context.getBean(DataSource.class);
        var settings = pool.unwrap(HikariDataSource.class).getHikariConfigMXBean();
        long usual = settings.getConnectionTimeout();
        List<Connection> held = new ArrayList<>();
        try {
            holdAll(pool, held);
            settings.setConnectionTimeout(250);
            var response = server.send(path);

            eventually().pollInSameThread().until(() -> {
                held.getFirst().createStatement().executeQuery("select 1").close();
                return response.isDone();
            });
            assertThat(response.join().statusCode()).isEqualTo(500);
        } finally {
            settings.setConnectionTimeout(usual);
            for (Connection connection : held) {
                connection.close();
            }
        }
    }

    /** Each on a thread of its own, or it would count as nested. They outrank the last to come, and so leave it no room. */
    private static void holdAll(DataSource pool, List<Connection> held) throws Exception {
        server.get("/query");
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            while (held.size() < CONNECTIONS) {
                Future<Connection> connection = threads.submit(() -> {
                    FiberContext.active().properties().setPriority(1);
                    return pool.getConnection();
                });
                held.add(connection.get());
            }
        }
    }
}
