package io.fiberboot.servers;

import static io.fiberboot.servers.Server.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.fiber.FiberState;
import io.fiberboot.scheduler.ScheduleGroup;
import jakarta.servlet.ServletContext;
import java.net.URI;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One server with one carrier and room for 32 requests. */
class RequestsTest {
    private static Server server;

    @BeforeAll
    static void start() {
        server = new Server(
                Detours.class,
                "fiber.web.capacity=32",
                "fiber.web.routes.origins.path=/origins/**",
                "fiber.web.routes.origins.priority=-1",
                "fiber.web.routes.servlet.path=/servlet/*",
                "fiber.web.routes.servlet.priority=-8",
                "fiber.web.routes.servlet.group=exports");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @AfterEach
    void nothingIsLeftOver() {
        server.signals.release();
        server.awaitInProgress(0);
        eventually().until(() -> exports().running() + exports().waiting() == 0);
        server.signals.reset();
    }

    private static ScheduleGroup exports() {
        return server.group("exports");
    }

    static String login(String user) {
        return "Basic " + Base64.getEncoder().encodeToString((user + ":secret").getBytes(StandardCharsets.UTF_8));
    }

    private static CompletableFuture<HttpResponse<String>> begin(String path, String signal) {
        long before = server.signals.handled.stream().filter(signal::equals).count();
        CompletableFuture<HttpResponse<String>> response = server.send(path);
        eventually()
                .until(() ->
                        server.signals.handled.stream().filter(signal::equals).count() > before);
        return response;
    }

    private static void assertRefused(HttpResponse<String> response) {
        assertThat(response.statusCode()).isEqualTo(503);
        assertThat(response.headers().firstValueAsLong("Retry-After").orElse(0)).isBetween(1L, 5L);
        assertThat(response.headers().firstValue("Content-Type").orElse("")).startsWith("application/problem+json");
        assertThat(response.body()).contains("\"status\":503");
    }

    @Test
    void theServerIsTheOneThatThisRunIsFor() {
        assertThat(server.context.getBean(ServletContext.class).getServerInfo())
                .containsIgnoringCase(System.getProperty("expected.server"));
    }

    @ParameterizedTest
    @CsvSource({
        "/plain, <web:Front.plain 0>",
        "/reports/7, <web:Front.report -10>",
        "/reports/summary, <web:Front.plain 0>",
        "/legacy/a/b, <web:legacy -5>",
        "/legacy/checkout/1, <web:checkout 10>",
        "/office, <web:BackOffice.office -20>"
    })
    void requestHasItsPriorityFromTheFiltersToTheResponse(String path, String expected) {
        HttpResponse<String> response = server.send(path).join();

        assertThat(response.body()).contains(expected);
        assertThat(response.headers().firstValue("Filtered")).contains(expected);
    }

    @Test
    void handlerThatOnlyAParameterTellsApartGetsItsOwnPriority() {
        assertThat(server.get("/quote")).isEqualTo("<web:Front.quote 10>");
        assertThat(server.get("/quote?history")).isEqualTo("<web:Front.history -3>");
    }

    @Test
    void handlerWaitsNeitherInTheGroupNorAtThePriorityOfOneThatSharesItsPath() {
        begin("/office/export", "export");
        var grouped = server.send("/siblings/all?export");
        eventually().until(() -> exports().waiting() == 1);

        for (String path : List.of("/siblings/all", "/siblings/one")) {
            HttpResponse<String> response = server.send(server.request(path).header("Accept", "text/plain"))
                    .join();
            assertThat(response.body()).isEqualTo("<web:Detours.text 0>");
            assertThat(response.headers().firstValue("Filtered")).contains("<web:default 0>");
        }

        server.signals.release();
        assertThat(grouped.join().body()).isEqualTo("<web:Detours.export -10>");
    }

    @ParameterizedTest
    @CsvSource({
        "/forward?to=/legacy/a, <web:legacy -5>",
        "/forward?to=/quote, <web:Front.quote 10>",
        "/forward?to=/plain, <web:Detours.forward -1>",
        "/forward?to=/mail, <Mail.send -7>",
        "/forward?to=/customers/acme%3Frank=-2, <web:Front.ofCustomer -2 acme>",
        "/dispatch?to=/legacy/a, <web:legacy -5>",
        "/dispatch?to=/plain, <web:Detours.dispatch -1>",
        "/include?to=/legacy/a, <web:legacy -5><web:Detours.include -1>",
        "/include?to=/plain, <web:Detours.include -1><web:Detours.include -1>"
    })
    void dispatchToAnotherPathRunsUnderItsRouteIfItHasOne(String path, String expected) {
        assertThat(server.get(path)).contains(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "/forward?to=/office, <web:BackOffice.office -20>",
        "/forward?to=/servlet/a, <web:servlet -8>",
        "/include?to=/office, <web:BackOffice.office -20>",
        "/include?to=/servlet/a, <web:servlet -8>",
        "/dispatch?to=/office, <web:BackOffice.office -20>",
        "/dispatch?to=/servlet/a, <web:servlet -8>"
    })
    void dispatchToAnotherPathWaitsForItsGroup(String path, String expected) {
        begin("/office/export", "export");
        var response = server.send(path);
        eventually().until(() -> exports().waiting() == 1);

        server.signals.release();
        assertThat(response.join().body()).contains(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"forward", "include", "dispatch"})
    void dispatchThatItsGroupRefusesIsA503(String kind) {
        begin("/office/export", "export");

        assertRefused(server.send("/" + kind + "?to=/impatient/export").join());
    }

    @Test
    void routeForSomeMethodsCoversHeadAndLeavesTheOthers() {
        assertThat(server.send(server.request("/legacy/checkout/1").DELETE())
                        .join()
                        .body())
                .isEqualTo("<web:legacy -5>");
        assertThat(server.send(server.request("/legacy/checkout/1").HEAD())
                        .join()
                        .headers()
                        .firstValue("Filtered"))
                .contains("<web:checkout 10>");
    }

    @Test
    void argumentsGiveAPriorityAndATenantThatLastThroughSerialisation() {
        assertThat(server.get("/customers/acme?rank=-2")).contains("<web:Front.ofCustomer -2 acme>");
    }

    @ParameterizedTest
    @CsvSource({
        "/reports;x/7, web:Front.report -10",
        "/reports/7;x=y, web:Front.report -10",
        "/%72eports/7, web:Front.report -10",
        "/legacy;x/a, web:legacy -5",
        "/%6Cegacy/a, web:legacy -5",
        "/legacy/a/../../plain, web:legacy -5",
        "/legacy/a/../../livez, web:legacy -5",
        "/legacy/a/../checkout/1, web:legacy -5"
    })
    void oddSpellingReachesItsHandlerUnderThatHandlersRoute(String path, String expected) throws Exception {
        String response = server.pipeline(path);

        // Jetty refuses some of these by itself.
        assertThat(response)
                .satisfiesAnyOf(
                        refused -> assertThat(refused).startsWith("HTTP/1.1 400"),
                        served -> assertThat(served.substring(served.indexOf("\r\n\r\n")))
                                .contains("<" + expected + ">"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "//reports/7",
                "/quote/../reports/7",
                "/legacy/checkout%2F1",
                "/legacy/checkout%252F1",
                "/livez/../plain"
            })
    void noSpellingRaisesAHandler(String path) throws Exception {
        String response = server.pipeline(path);

        assertThat(response.substring(response.indexOf("\r\n\r\n"))).doesNotContainPattern("<web:\\S+ [1-9]");
    }

    @Test
    void eachRequestOnAConnectionHasItsOwnPriority() throws Exception {
        String responses = server.pipeline("/customers/acme?rank=3", "/plain", "/reports/1", "/quote", "/plain");

        assertThat(responses.replaceAll("Filtered: .*", ""))
                .containsSubsequence("ofCustomer 3 acme>", "plain 0>", "report -10>", "quote 10>", "plain 0>");
    }

    @Test
    void probesAndUrgentRequestsPassAHandlerThatComputesAndBackgroundOnesWait() {
        begin("/compute", "compute");
        var report = server.send("/reports/1");
        server.awaitFibers("web:Front.report", FiberState.READY, 1);

        for (String probe : List.of("/actuator/health", "/actuator/health/liveness", "/livez", "/readyz")) {
            HttpResponse<String> response = server.send(probe).join();
            assertThat(response.body()).contains("UP");
            assertThat(response.headers().firstValue("Filtered")).contains("<web:health " + Integer.MAX_VALUE + ">");
        }
        assertThat(server.get("/legacy/checkout/1")).isEqualTo("<web:checkout 10>");
        assertThat(report).isNotDone();

        server.signals.release();
        assertThat(report.join().statusCode()).isEqualTo(200);
    }

    /** Takes all the places that anybody may have. */
    private static List<CompletableFuture<HttpResponse<String>>> fillUp() {
        var accepted = Stream.generate(() -> server.send("/block")).limit(24).toList();
        eventually().until(() -> server.signals.handled.size() == accepted.size());
        return accepted;
    }

    @ParameterizedTest
    @ValueSource(strings = {"mvc", "annotation", "filter", "security"})
    void refusalHasTheApplicationsCorsHeaders(String kind) {
        String path = "/origins/" + kind + "?page=1";
        String origin = "https://" + kind + ".test";
        fillUp();

        var refused = server.send(server.request(path).header("Origin", origin)).join();
        var preflight = server.send(server.request(path)
                        .method("OPTIONS", BodyPublishers.noBody())
                        .header("Origin", origin)
                        .header("Access-Control-Request-Method", "GET"))
                .join();
        var stranger = server.send(server.request(path).header("Origin", "https://stranger.test"))
                .join();

        assertRefused(refused);
        assertThat(refused.headers().allValues("Access-Control-Expose-Headers")).contains("Retry-After");
        assertThat(preflight.statusCode()).isEqualTo(200);
        assertThat(List.of(refused, preflight)).allSatisfy(response -> {
            assertThat(response.headers().allValues("Access-Control-Allow-Origin"))
                    .containsExactly(origin);
            assertThat(response.headers().allValues("Filtered")).isEmpty();
        });
        assertThat(stranger.statusCode()).isEqualTo(403);
        assertThat(stranger.headers().allValues("Access-Control-Allow-Origin")).isEmpty();
    }

    @Test
    void refusalsAllowNoOriginUnaskedAndSpreadTheRetries() {
        fillUp();

        var refusals = Stream.generate(
                        () -> server.send(server.request("/origins/none").header("Origin", "https://mvc.test"))
                                .join())
                .limit(20)
                .toList();

        assertThat(refusals).allSatisfy(response -> {
            assertRefused(response);
            assertThat(response.headers().allValues("Access-Control-Allow-Origin"))
                    .isEmpty();
        });
        assertThat(refusals.stream()
                        .map(response -> response.headers().firstValue("Retry-After"))
                        .distinct())
                .hasSizeGreaterThan(1);
    }

    @Test
    void lowestPriorityAndTheRouteThatHasMostAreRefusedFirstAndBeforeTheirHandlers() {
        var accepted = fillUp();

        assertRefused(server.send("/reports/1").join());
        assertRefused(server.send("/block").join());
        assertThat(server.signals.handled).hasSameSizeAs(accepted);
        assertThat(server.get("/plain")).isEqualTo("<web:Front.plain 0>");
        assertThat(server.get("/legacy/checkout/1")).isEqualTo("<web:checkout 10>");
        assertThat(server.get("/livez")).contains("UP");
        assertThat(server.meters()
                        .get("fiber.web.refused")
                        .tags("route", "Front.report", "reason", "capacity")
                        .counter()
                        .count())
                .isOne();
        server.signals.release();
        assertThat(accepted).allMatch(response -> response.join().statusCode() == 200);
    }

    /** The tarpit could not hold back an answer that has been sent. */
    @Test
    void refusalIsSentOnlyAfterTheFiltersAndWithItsOwnLength() {
        HttpResponse<String> response = server.send("/download").join();

        assertRefused(response);
        assertThat(response.headers().firstValue("Last-Word")).isPresent();
        assertThat(response.headers().firstValueAsLong("Content-Length"))
                .hasValue(response.body().length());
    }

    @Test
    void requestThatGetsNoCarrierWithinItsMaxWaitIsRefusedThen() {
        begin("/compute", "compute");

        assertRefused(server.send("/impatient").join());
        assertThat(server.signals.handled).doesNotContain("impatient");
    }

    @Test
    void groupLimitsRequestsAndItsRefusalsAre503() {
        var first = begin("/office/export", "export");
        assertRefused(server.send("/impatient/export").join());
        var queued = List.of(server.send("/office/export"), server.send("/office/export"));
        eventually().until(() -> exports().waiting() == 2);

        assertRefused(server.send("/office").join());
        assertRefused(server.send("/customers/acme?rank=-30").join());
        assertThat(server.signals.handled).containsExactly("export");

        server.signals.release();
        assertThat(first.join().statusCode()).isEqualTo(200);
        assertThat(queued).allMatch(response -> response.join().statusCode() == 200);
    }

    @Test
    void refusalOfACallThatAControllerMakesIsA503() {
        begin("/office/export", "export");
        server.send("/mail/export");
        server.send("/mail/export");
        eventually().until(() -> exports().waiting() == 2);

        assertRefused(server.send("/mail/export").join());
    }

    @Test
    void requestThatWaitsForACallInItsOwnFullGroupIsRefusedAndDoesNotHang() {
        assertRefused(server.send("/mail/deadlock").join());
    }

    @Test
    void asynchronousResponseKeepsThePriorityAndSoDoesItsCall() {
        assertThat(server.get("/mail")).isEqualTo("<Mail.send -7>");
    }

    @Test
    void streamedResponseKeepsItsPriorityAndPermitToTheEnd() {
        var stream = begin("/stream", "stream");
        assertRefused(server.send("/impatient/export").join());
        server.awaitInProgress(1);

        server.signals.release();
        assertThat(stream.join().body()).hasSizeGreaterThan(1 << 22).endsWith("x<thread -10>");
    }

    @Test
    void largeUploadsAndResponsesArriveWhole() {
        String form = "--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a\"\r\n\r\n"
                + "x".repeat(900_000) + "\r\n--b--\r\n";
        var upload = server.request("/upload")
                .header("Content-Type", "multipart/form-data; boundary=b")
                .POST(BodyPublishers.ofString(form));

        assertThat(server.send(upload).join().body()).isEqualTo("900000<web:Front.upload -10>");
        assertThat(server.get("/large")).hasSize(1 << 23);
    }

    @Test
    void errorPagesWork() {
        HttpResponse<String> broken = server.send("/broken").join();

        assertThat(broken.statusCode()).isEqualTo(409);
        assertThat(broken.body()).contains("\"error\":\"Conflict\"");
        assertThat(server.get("/nowhere")).contains("\"status\":404");
    }

    @Test
    void securityAndSessionsWork() {
        assertThat(server.send("/me/visits").join().statusCode()).isEqualTo(401);
        var first = server.send(server.request("/me/visits").header("Authorization", login("acme")))
                .join();
        String session = first.headers().firstValue("Set-Cookie").orElseThrow().split(";", -1)[0];

        var second = server.request("/me/visits")
                .header("Authorization", login("acme"))
                .header("Cookie", session);
        assertThat(server.send(second).join().body()).isEqualTo("acme 2<web:Front.visits 0>");
    }

    @Test
    void openInViewLoadsLazilyWhileTheResponseIsWritten() {
        assertThat(server.get("/order")).isEqualTo("{\"items\":[\"tea\"]}");
    }

    @Test
    void webSocketMessageRunsAtZeroAndCannotKeepUrgentRequestsWaiting() throws Exception {
        BlockingQueue<String> echoes = new LinkedBlockingQueue<>();
        WebSocket socket = server.client
                .newWebSocketBuilder()
                .buildAsync(URI.create("ws://127.0.0.1:" + server.port() + "/echo"), new WebSocket.Listener() {
                    @Override
                    public CompletionStage<?> onText(WebSocket from, CharSequence text, boolean last) {
                        echoes.add(text.toString());
                        from.request(1);
                        return null;
                    }
                })
                .join();
        socket.sendText("compute", true).join();
        eventually().until(() -> server.signals.handled.contains("message"));

        assertThat(server.get("/legacy/checkout/1")).isEqualTo("<web:checkout 10>");

        server.signals.release();
        assertThat(echoes.take()).matches("compute<(web\\S*|thread) 0>");
        socket.sendClose(WebSocket.NORMAL_CLOSURE, "").join();
    }

    @Test
    void metersTracesAndTheEndpointShowRoutesAndNoPaths() {
        server.get("/reports/hunter2");
        begin("/block/bulk?hunter2", "bulk");

        assertThat(server.get("/actuator/fibers"))
                .contains("web:Front.blockInBackground")
                .doesNotContain("hunter2");
        eventually()
                .untilAsserted(() -> assertThat(server.signals.spans)
                        .anyMatch(span -> span.contains("fiber.route='Front.report'")
                                || span.contains("fiber.route=Front.report")));
        assertThat(server.meters()
                        .get("fiber.web.wait")
                        .tags("route", "Front.report", "priority", "low")
                        .timer()
                        .count())
                .isPositive();
        assertThat(server.meters().getMeters())
                .noneMatch(meter -> meter.getId().toString().contains("hunter2"));
    }
}
