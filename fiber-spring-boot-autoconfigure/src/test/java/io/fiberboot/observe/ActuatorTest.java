package io.fiberboot.observe;

import static io.fiberboot.testing.Managers.awaitState;
import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberState;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;

/** Drives a real application over HTTP, in which one export is blocked and another waits for its permit. */
class ActuatorTest {
    private static final String EXPOSED = "management.endpoints.web.exposure.include=fibers,prometheus";

    @EnableAutoConfiguration
    @Import(Reports.class)
    static class Application {}

    private final HttpClient client = HttpClient.newHttpClient();
    private final CompletableFuture<String> release = new CompletableFuture<>();
    private ConfigurableApplicationContext context;
    private Fiber<String> blocked;
    private Fiber<String> waiting;

    @AfterEach
    void close() {
        release.complete("done");
        client.close();
        context.close();
    }

    @Test
    void prometheusScrapeShowsTheWorkloadEvenIfBeansAreLazy() throws Exception {
        start(EXPOSED, "spring.main.lazy-initialization=true");
        for (int call = 0; call < 3; call++) {
            context.getBean(Reports.class).quote(() -> "done").join();
        }

        String scrape = send("GET", "prometheus").body();

        assertThat(scrape.lines())
                .contains(
                        "fiber_completed_total{group=\"none\",priority=\"high\",scheduler=\"default\"} 3.0",
                        "fiber_run_time_seconds_count{group=\"none\",priority=\"high\",scheduler=\"default\"} 3",
                        "fiber_live{group=\"exports\",priority=\"low\",scheduler=\"default\",state=\"admitting\"} 1.0",
                        "fiber_live{group=\"exports\",priority=\"low\",scheduler=\"default\",state=\"blocked\"} 1.0",
                        "fiber_rejected_total{group=\"exports\",priority=\"low\",reason=\"queue_full\",scheduler=\"default\"} 0.0",
                        "fiber_carriers{scheduler=\"default\"} 2.0");
        assertThat(scrape)
                .containsPattern("fiber_call_seconds_count\\{code_function=\"quote\".*outcome=\"success\".*} 3\n")
                .contains("fiber_oldest_wait_seconds{", "fiber_carrier_busy_seconds_total{", "fiber_stalls_total{")
                .doesNotContain("hunter2");
    }

    @Test
    void endpointListsAndFiltersFibersAndRefusesBadQueries() throws Exception {
        start(EXPOSED);

        String all = send("GET", "fibers").body();
        assertThat(JsonPath.<String>read(all, "$.schedulers[0].policy.algorithm"))
                .endsWith("SharedWork");
        assertThat(JsonPath.<List<String>>read(all, "$.fibers[*].state")).containsExactly("BLOCKED", "ADMITTING");
        assertThat(JsonPath.<Map<String, Object>>read(all, "$.fibers[1]"))
                .containsEntry("name", "Reports.export")
                .containsEntry("group", "exports")
                .containsEntry("priority", -10)
                .doesNotContainKey("stack");
        assertThat(JsonPath.<Double>read(all, "$.fibers[0].ageMillis")).isPositive();

        String stacks = send("GET", "fibers?scheduler=default&state=blocked&stack=true&limit=5")
                .body();
        assertThat(JsonPath.<Integer>read(stacks, "$.matching")).isOne();
        assertThat(stacks).contains("Reports.export(Reports.java:").doesNotContain("hunter2");
        assertThat(send("GET", "fibers/" + blocked.id()).body()).contains("Reports.export(Reports.java:");
        assertThat(send("GET", "fibers/0").statusCode()).isEqualTo(404);

        for (String bad :
                List.of("?limit=1001", "?limit=-1", "?limit=many", "?state=asleep", "?scheduler=nope", "/first")) {
            assertThat(send("GET", "fibers" + bad).statusCode()).as(bad).isEqualTo(400);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "management.endpoints.web.exposure.include=*, 405",
        "management.endpoints.access.default=unrestricted, 400",
        "management.endpoint.fibers.access=none, 404"
    })
    void writesAreRefusedUnlessThisEndpointIsUnrestricted(String setting, int status) throws Exception {
        start(EXPOSED, setting);

        assertThat(promote(waiting.id(), "{\"priority\": 5}").statusCode()).isEqualTo(status);
        assertThat(send("DELETE", "fibers/" + waiting.id()).statusCode()).isEqualTo(status);
        assertThat(post("fibers", "{\"capacity\": 5}").statusCode()).isEqualTo(status);
        assertThat(waiting.properties().getPriority()).isEqualTo(-10);
        assertThat(waiting).isNotDone();
    }

    @Test
    void unrestrictedEndpointPromotesAndCancels() throws Exception {
        start(EXPOSED, "management.endpoint.fibers.access=unrestricted");
        Fiber<FiberState> newcomer = context.getBean(Reports.class).export("", waiting::fiberState);

        assertThat(JsonPath.<Integer>read(
                        promote(newcomer.id(), "{\"priority\": 5}").body(), "$.priority"))
                .isEqualTo(5);
        assertThat(promote(newcomer.id(), "{}").statusCode()).isEqualTo(400);
        assertThat(promote(0, "{\"priority\": 5}").statusCode()).isEqualTo(404);
        assertThat(send("DELETE", "fibers/0").statusCode()).isEqualTo(404);
        assertThat(send("DELETE", "fibers/" + blocked.id()).statusCode()).isEqualTo(200);

        assertThat(blocked).isCancelled();
        assertThat(newcomer.join())
                .as("the older export, when the promoted one ran")
                .isEqualTo(FiberState.ADMITTING);
    }

    @Test
    void limitsChangeTogetherOrNotAtAllAndTheBusiestTenantsAreListed() throws Exception {
        start(
                EXPOSED,
                "management.endpoint.fibers.access=unrestricted",
                "server.error.include-message=always",
                "spring.web.error.include-message=always");
        FiberManager manager = context.getBean(FiberManager.class);
        manager.fiber().tenant("<b>\"acme\"\n").spawn(release::join);
        Map<String, String> mistakes = Map.of(
                "{\"capacity\": 5, \"group\": \"exports\", \"maxConcurrency\": 0}", "maxConcurrency must be",
                "{\"capacity\": 5, \"group\": \"exports\", \"maxWait\": 30}", "with its unit",
                "{\"capacity\": 5, \"group\": \"mail\", \"queueCapacity\": 1}", "use one of: exports",
                "{\"capacity\": 5, \"weight\": 2}", "both a tenant and its weight",
                "{\"capacity\": 2.5}", "capacity must be a whole number",
                "{\"capcity\": 5}", "Give a capacity");
        for (Map.Entry<String, String> mistake : mistakes.entrySet()) {
            HttpResponse<String> response = post("fibers", mistake.getKey());
            assertThat(response.statusCode()).as(mistake.getKey()).isEqualTo(400);
            assertThat(response.body()).contains(mistake.getValue());
        }
        assertThat(manager.capacity()).isEqualTo(100_000);

        String shown = post("fibers", """
                {"capacity": 50, "group": "EXPORTS", "maxConcurrency": 2, "tenant": "<b>\\"acme\\"\\n", "weight": 3}""").body();

        awaitState(waiting, FiberState.BLOCKED);
        assertThat(JsonPath.<Integer>read(shown, "$.schedulers[0].policy.capacity"))
                .isEqualTo(50);
        assertThat(JsonPath.<Map<String, Object>>read(shown, "$.schedulers[0].tenants[0]"))
                .containsEntry("name", "<b>\"acme\"\n")
                .containsEntry("weight", 3)
                .containsEntry("unfinished", 1);
        assertThat(send("GET", "prometheus").body()).doesNotContain("acme");
    }

    @Test
    void endpointDoesNotExistUntilItIsExposed() throws Exception {
        start();

        assertThat(context.getBeanNamesForType(FibersEndpoint.class)).isEmpty();
        assertThat(send("GET", "fibers").statusCode()).isEqualTo(404);
    }

    private void start(String... settings) throws Exception {
        context = new SpringApplicationBuilder(Application.class)
                .properties("server.address=127.0.0.1", "server.port=0", "spring.main.banner-mode=off")
                .properties(
                        "fiber.schedulers.default.threads=2",
                        "fiber.schedulers.default.groups.exports.max-concurrency=1")
                .properties(settings)
                .run();
        blocked = context.getBean(Reports.class).export("hunter2", release::get);
        waiting = context.getBean(Reports.class).export("hunter2", release::get);
        awaitState(blocked, FiberState.BLOCKED);
    }

    private HttpResponse<String> send(String method, String path) throws Exception {
        return client.send(request(path).method(method, BodyPublishers.noBody()).build(), BodyHandlers.ofString());
    }

    private HttpResponse<String> promote(long id, String json) throws Exception {
        return post("fibers/" + id, json);
    }

    private HttpResponse<String> post(String path, String json) throws Exception {
        HttpRequest.Builder request = request(path).header("Content-Type", "application/json");
        return client.send(request.POST(BodyPublishers.ofString(json)).build(), BodyHandlers.ofString());
    }

    private HttpRequest.Builder request(String path) {
        String port = context.getEnvironment().getProperty("local.server.port");
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/" + path));
    }
}
