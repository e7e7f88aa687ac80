package io.fiberboot.servers;

import static io.fiberboot.servers.Server.eventually;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.fiberboot.internal.concurrent.Route;
import io.fiberboot.internal.task.RuntimeContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpClient.Version;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.JdbcTemplate;

/** Callers who leave or run out of time, on servers with one carrier, one permit and one connection. */
@ExtendWith(OutputCaptureExtension.class)
class OverloadTest {
    private static final Map<Wire, HttpClient> clients = new EnumMap<>(Wire.class);
    private static Server plain;
    private static Server secure;
    private static SSLContext tls;

    private Wire wire = Wire.HTTP_1;
    private Server server = plain;
    private int logged;

    enum Wire {
        HTTP_1(false, Version.HTTP_1_1),
        HTTP_1_TLS(true, Version.HTTP_1_1),
        HTTP_2(false, Version.HTTP_2),
        HTTP_2_TLS(true, Version.HTTP_2);

        final boolean isSecure;
        final Version version;

        Wire(boolean isSecure, Version version) {
            this.isSecure = isSecure;
            this.version = version;
        }
    }

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        Path store = ServerSetupsTest.createKeyStore(folder);
        tls = ServerSetupsTest.trusting(store);
        plain = start();
        secure = start(
                "server.ssl.key-store=" + store.toUri(),
                "server.ssl.key-store-password=secret",
                "spring.threads.virtual.enabled=true");
        for (Wire wire : Wire.values()) {
            clients.put(
                    wire,
                    HttpClient.newBuilder()
                            .version(wire.version)
                            .sslContext(tls)
                            .build());
        }
    }

    private static Server start(String... more) {
        Stream<String> settings = Stream.of(
                "server.http2.enabled=true",
                "spring.jpa.open-in-view=false",
                "spring.datasource.hikari.maximum-pool-size=1",
                "fiber.schedulers.default.groups.line.max-concurrency=1",
                "fiber.web.routes.hurried.path=/counter/hurried",
                "fiber.web.routes.hurried.max-wait=300ms",
                "fiber.web.routes.timed.path=/counter/*/timed",
                "fiber.web.routes.timed.timeout=1s",
                "fiber.web.routes.watched.path=/counter/*/watched",
                "fiber.web.routes.watched.cancel-on-disconnect=true");
        return new Server(
                Counter.class, Stream.concat(settings, Stream.of(more)).toArray(String[]::new));
    }

    @AfterAll
    static void stop() {
        clients.values().forEach(HttpClient::shutdownNow);
        plain.close();
        secure.close();
    }

    @BeforeEach
    void markLog(CapturedOutput log) {
        logged = log.getOut().length();
    }

    @AfterEach
    void nothingIsLeftOverOrLogged(CapturedOutput log) {
        server.signals.release();
        server.awaitInProgress(0);
        List<String> handled = List.copyOf(server.signals.handled);
        server.signals.reset();
        jdbc().execute("delete from receipts");
        assertThat(handled).noneMatch(signal -> signal.startsWith("failed"));
        assertThat(log.getOut().substring(logged)).doesNotContain("Exception:", " ERROR ");
    }

    /** The first request settles the protocol. */
    private void use(Wire chosen) {
        wire = chosen;
        server = wire.isSecure ? secure : plain;
        assertThat(send(get("/left")).join().version()).isEqualTo(wire.version);
        server.awaitInProgress(0);
    }

    private HttpRequest.Builder get(String path) {
        String scheme = wire.isSecure ? "https" : "http";
        return HttpRequest.newBuilder(URI.create(scheme + "://127.0.0.1:" + server.port() + "/counter" + path));
    }

    private HttpRequest.Builder post(String path) {
        return get(path).header("Content-Type", "text/plain").POST(BodyPublishers.ofString("+body"));
    }

    private CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
        return clients.get(wire).sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    private JdbcTemplate jdbc() {
        return server.context.getBean(JdbcTemplate.class);
    }

    private List<Integer> receipts() {
        return jdbc().queryForList("select id from receipts", Integer.class);
    }

    private void awaitSignal(String signal) {
        eventually().until(() -> server.signals.handled.contains(signal));
    }

    private void hold(String place) {
        var _ = send(get("/" + place + "?name=holder"));
        awaitSignal("holder");
    }

    private CompletableFuture<HttpResponse<String>> queue(HttpRequest.Builder request) {
        int before = (int) server.meters().get("fiber.web.requests").gauge().value();
        var response = send(request);
        server.awaitInProgress(before + 1);
        return response;
    }

    private double refused(String reason) {
        return server.meters().find("fiber.web.refused").tag("reason", reason).counters().stream()
                .mapToDouble(counter -> counter.count())
                .sum();
    }

    /** Returns when a request that came after all others has waited long enough for their clients to be looked at. */
    private void letTimePass(String place) {
        assertThat(send(get("/" + place + "?name=late").header("Expect-Within", "0.2"))
                        .join()
                        .statusCode())
                .isEqualTo(503);
    }

    private Socket connect() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        return wire.isSecure
                ? tls.getSocketFactory().createSocket(loopback, server.port())
                : new Socket(loopback, server.port());
    }

    private static void write(Socket socket, String path, String headers) throws IOException {
        socket.getOutputStream()
                .write(("GET /counter" + path + " HTTP/1.1\r\nHost: 127.0.0.1\r\n" + headers + "\r\n")
                        .getBytes(US_ASCII));
    }

    private static String readAll(Socket socket) throws IOException {
        return new String(socket.getInputStream().readAllBytes(), US_ASCII);
    }

    static Stream<Arguments> everyWireAndPlace() {
        return Stream.of(Wire.values())
                .flatMap(wire -> Stream.of("carrier", "permit", "connection").map(place -> Arguments.of(wire, place)));
    }

    // Those who have left.

    @ParameterizedTest
    @MethodSource("everyWireAndPlace")
    void onlyAGetWhoseClientHasLeftIsDropped(Wire chosen, String place) {
        use(chosen);
        double before = refused("abandoned");
        hold(place);
        var staying = queue(get("/" + place + "?name=staying"));
        var leaving = queue(get("/" + place + "?name=leaving"));
        var posting = queue(post("/" + place + "?name=posting"));
        letTimePass(place);

        leaving.cancel(true);
        if (wire.version == Version.HTTP_1_1) {
            posting.cancel(true); // The body of a stream that is reset is gone with it.
        }

        eventually().until(() -> refused("abandoned") == before + 1);
        server.awaitInProgress(3);
        server.signals.release();
        assertThat(staying.join().body()).isEqualTo("served staying");
        server.awaitInProgress(0);
        assertThat(server.signals.handled).containsExactlyInAnyOrder("holder", "staying", "posting+body");
    }

    @ParameterizedTest
    @EnumSource(names = {"HTTP_1", "HTTP_1_TLS"})
    void requestsThatArePipelinedDuringAWaitAreAllAnswered(Wire chosen) throws IOException {
        use(chosen);
        hold("permit");
        try (Socket socket = connect()) {
            write(socket, "/permit?name=0", "");
            server.awaitInProgress(2);
            for (int next = 1; next <= 6; next++) {
                write(socket, "/permit?name=" + next, "Filler: " + "x".repeat(4000) + "\r\n");
            }
            write(socket, "/permit?name=7", "Connection: close\r\n");
            letTimePass("permit");
            server.signals.release();

            assertThat(readAll(socket)).containsSubsequence("served 0", "served 1", "served 6", "served 7");
            assertThat(server.signals.handled).containsExactly("holder", "0", "1", "2", "3", "4", "5", "6", "7");
        }
    }

    @ParameterizedTest
    @EnumSource
    void largeBodyThatArrivesDuringAWaitIsWhole(Wire chosen) {
        use(chosen);
        hold("permit");
        String body = "0123456789".repeat(3000);
        var response = queue(post("/permit?name=upload").POST(BodyPublishers.ofString(body)));
        letTimePass("permit");
        server.signals.release();

        assertThat(response.join().statusCode()).isEqualTo(200);
        assertThat(server.signals.handled).contains("upload" + body);
    }

    @ParameterizedTest
    @ValueSource(strings = {"answered", "filtered"})
    void whatFollowsTheAnswerIsDoneThoughTheClientHasLeft(String how) throws IOException {
        hold("connection");
        try (Socket socket = connect()) {
            write(socket, "/audited/" + how, "");
            server.awaitInProgress(2);
            letTimePass("connection");
        }
        letTimePass("connection");
        server.signals.release();
        server.awaitInProgress(0);

        assertThat(receipts()).containsExactly(1);
    }

    @Test
    void clientThatHalfClosesIsServedIfDroppingIsOff() throws IOException {
        try (Server keeping = start("fiber.web.drop-abandoned=false")) {
            server = keeping;
            hold("permit");
            try (Socket socket = connect()) {
                write(socket, "/permit?name=half", "Connection: close\r\n");
                server.awaitInProgress(2);
                socket.shutdownOutput();
                letTimePass("permit");
                server.signals.release();

                assertThat(readAll(socket)).contains("served half");
            }
        } finally {
            server = plain;
        }
    }

    // The order.

    private Route routeOfHolder() {
        return server.manager().fibers().stream()
                .filter(fiber -> fiber.name().startsWith("web:Counter."))
                .map(fiber -> RuntimeContext.attributesOf(fiber.context()).route())
                .findFirst()
                .orElseThrow();
    }

    @ParameterizedTest
    @ValueSource(strings = {"permit", "connection"})
    void newestGoesFirstOnceTheOldestHaveRunOutOfTimeAndUntilTheLineIsEmpty(String place) {
        hold(place);
        Route route = routeOfHolder();
        List<CompletableFuture<HttpResponse<String>>> doomed = new ArrayList<>();
        for (int count = 0; count < 8; count++) {
            doomed.add(send(post("/" + place + "?name=doomed").header("Expect-Within", "2")));
        }
        server.awaitInProgress(9);
        var older = queue(get("/" + place + "?name=older"));
        var newer = queue(get("/" + place + "?name=newer"));

        assertThat(doomed).allMatch(response -> response.join().statusCode() == 503);
        eventually().until(route::isNewestFirst);
        server.signals.release();

        CompletableFuture.allOf(older, newer).join();
        assertThat(server.signals.handled).containsExactly("holder", "newer", "older");
        eventually().until(() -> !route.isNewestFirst());
    }

    @Test
    void patientLineKeepsItsOrderBesideOneImpatientClient() {
        hold("permit");
        var responses = Stream.of("1", "2", "3")
                .map(name -> queue(get("/permit?name=" + name)))
                .toList();
        for (int attempt = 0; attempt < 5; attempt++) {
            letTimePass("permit");
        }
        server.signals.release();

        assertThat(responses).allMatch(response -> response.join().statusCode() == 200);
        assertThat(server.signals.handled).containsExactly("holder", "1", "2", "3");
    }

    @Test
    void writesWhoseClientsHaveLeftGoBeforeTheirRetry() throws IOException {
        hold("connection");
        for (int count = 0; count < 8; count++) {
            try (Socket socket = connect()) {
                socket.getOutputStream()
                        .write("PUT /counter/connection?name=old HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"
                                .getBytes(US_ASCII));
                server.awaitInProgress(2 + count);
            }
        }
        letTimePass("connection");
        server.awaitInProgress(9); // A refused request is still counted for a moment after its answer.
        var retry = queue(get("/connection?name=retry").PUT(BodyPublishers.noBody()));
        letTimePass("connection");
        server.signals.release();

        assertThat(retry.join().statusCode()).isEqualTo(200);
        assertThat(server.signals.handled).hasSize(10).endsWith("retry");
    }

    @Test
    void everyStreamOfAConnectionTakesItsPlaceInTheLine() {
        use(Wire.HTTP_2);
        hold("permit");
        var responses = Stream.generate(() -> send(get("/permit?name=stream")))
                .limit(30)
                .toList();

        server.awaitInProgress(31);
        server.signals.release();
        assertThat(responses).allMatch(response -> response.join().statusCode() == 200);
    }

    // What the caller says.

    @ParameterizedTest
    @CsvSource({
        "/left, Fiber-Priority, -10, none<web:Counter.left -10> none<Clerk.untimed -10> 5m",
        "/left, Fiber-Priority, 10, none<web:Counter.left 0> none<Clerk.untimed 0> 5m",
        "/left, Expect-Within, 150.5, 2m<web:Counter.left 0> none<Clerk.untimed 0> 5m",
        "/left, x-envoy-expected-rq-timeout-ms, 150500, 2m<web:Counter.left 0> none<Clerk.untimed 0> 5m",
        "/left/limited, Expect-Within, 150, 2m<web:Counter.leftOfTimeout 5>",
        "/left/limited, Expect-Within, 5000, 10m<web:Counter.leftOfTimeout 5>",
        "/left/limited, Fiber-Priority, 2, 10m<web:Counter.leftOfTimeout 2>"
    })
    void headerCanOnlyAskForLess(String path, String header, String value, String expected) {
        HttpResponse<String> response = send(get(path).header(header, value)).join();

        assertThat(response.body()).isEqualTo(expected);
        assertThat(expected).contains(response.headers().firstValue("Filtered").orElseThrow());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "soon", "-1.5", "NaN", "1e3", "1,2", "1s", "-99999999999", "9999999999", "0x10"})
    void headerThatMakesNoSenseIsIgnored(String value) {
        var request = get("/left")
                .header("Fiber-Priority", value)
                .header("Expect-Within", value)
                .header("x-envoy-expected-rq-timeout-ms", value);

        assertThat(send(request).join().body()).startsWith("none<web:Counter.left 0>");
    }

    @ParameterizedTest
    @ValueSource(strings = {"carrier", "permit", "connection"})
    void deadlineEndsTheWaitOfAPost(String place) {
        double before = refused("timed_out");
        hold(place);

        var response = send(post("/" + place + "?name=late").header("x-envoy-expected-rq-timeout-ms", "2000"));

        assertThat(response.join().statusCode()).isEqualTo(503);
        assertThat(refused("timed_out")).isEqualTo(before + 1);
        assertThat(server.signals.handled).containsExactly("holder");
    }

    @Test
    void deadlineLeavesAHandlerAloneThatHasHadAConnection() {
        var response = send(post("/second").header("Expect-Within", "1"));
        awaitSignal("between");
        jdbc().execute((Connection _) -> {
            server.signals.release();
            assertThat(send(get("/connection?name=late").header("Expect-Within", "1.1"))
                            .join()
                            .statusCode())
                    .isEqualTo(503);
            return null;
        });

        assertThat(response.join().body()).isEqualTo("both");
    }

    @Test
    void writeWhoseDeadlinePassesInItsHandlerStillGetsItsConnection() {
        assertWaitsOutItsDeadline(post("/outlasting?shielded=false"));
    }

    @Test
    void shieldedLoadThatOthersMayShareStillGetsItsConnection() {
        assertWaitsOutItsDeadline(get("/outlasting?shielded=true"));
    }

    private void assertWaitsOutItsDeadline(HttpRequest.Builder request) {
        hold("connection");
        var response = send(request.header("Expect-Within", "2"));
        awaitSignal("outlasted");
        letTimePass("connection");
        server.signals.release();

        assertThat(response.join().statusCode()).isEqualTo(200);
        assertThat(receipts()).containsExactly(1);
    }

    @Test
    void deadlineThatHasPassedGetsNoRefusalFromAnIdleServer() {
        // On a busy machine a request may have to wait all the same.
        eventually()
                .until(() -> send(get("/connection?name=now").header("Expect-Within", "0"))
                                .join()
                                .statusCode()
                        == 200);
    }

    @Test
    void envoysTimeoutDoesNotCountForAnUpload() {
        var large = BodyPublishers.ofString("x".repeat(100_000));
        for (var body : List.of(large, BodyPublishers.fromPublisher(BodyPublishers.ofString("of unknown length")))) {
            var upload = post("/left").POST(body).header("x-envoy-expected-rq-timeout-ms", "150500");

            assertThat(send(upload).join().body()).startsWith("none");
        }
    }

    @Test
    void refusalIsNotCachedLikeTheAnswer() {
        hold("connection");

        var response = send(get("/cached").header("Expect-Within", "0.5")).join();

        assertThat(response.statusCode()).isEqualTo(503);
        assertThat(response.headers().allValues("Cache-Control")).containsExactly("no-store");
    }

    @Test
    void maxWaitCoversTheFirstConnection() {
        double before = refused("wait_expired");
        hold("connection");

        assertThat(send(post("/hurried?name=hurried")).join().statusCode()).isEqualTo(503);
        assertThat(refused("wait_expired")).isEqualTo(before + 1);
    }

    @Test
    void maxWaitHoldsWhileThePoolCannotConnect() throws SQLException {
        HikariDataSource pool = server.context.getBean(DataSource.class).unwrap(HikariDataSource.class);
        String password = pool.getPassword();
        double before = refused("wait_expired");
        pool.setPassword("wrong");
        try {
            pool.getHikariPoolMXBean().softEvictConnections();

            assertThat(send(post("/hurried?name=hurried")).join().statusCode()).isEqualTo(503);
            assertThat(refused("wait_expired")).isEqualTo(before + 1);
        } finally {
            pool.setPassword(password);
        }
    }

    // Cancellation.

    @ParameterizedTest
    @EnumSource(names = {"HTTP_1", "HTTP_2_TLS"})
    void timeoutStopsTheStatementAndRollsBack(Wire chosen) {
        use(chosen);
        double before = refused("timed_out");

        assertThat(send(post("/query/timed")).join().statusCode()).isEqualTo(503);
        assertThat(receipts()).isEmpty();
        assertThat(refused("timed_out")).isEqualTo(before + 1);
    }

    @Test
    void handlerThatSwallowsItsTimeoutCommitsNothingAndIsStillRefused() {
        HttpResponse<String> response = send(get("/swallow")).join();

        assertThat(response.statusCode()).isEqualTo(503);
        assertThat(response.body()).doesNotContain("swallowed");
        assertThat(receipts()).isEmpty();
    }

    @Test
    void commitThatWonIsAnsweredAndTheNextRequestOfItsConnectionIsNotCancelled() throws IOException {
        try (Socket socket = connect()) {
            write(socket, "/commit", "");
            write(socket, "/connection?name=next", "Connection: close\r\n");

            assertThat(readAll(socket)).containsSubsequence("200", "committed", "200", "served next");
        }
        assertThat(server.signals.handled).contains("cancelled");
        assertThat(receipts()).containsExactly(1);
    }

    @Test
    void postThatHasWrittenIsNotInvitedToComeAgain() {
        var written = send(post("/commit/throw?readOnly=false"));
        var read = send(post("/commit/throw?readOnly=true"));
        var safe = send(get("/commit/throw?readOnly=false"));

        assertThat(written.join().body()).isEqualTo("sorry");
        assertThat(List.of(read, safe)).allMatch(response -> response.join().statusCode() == 503);
        assertThat(receipts()).containsExactly(1, 1);
        server.signals.handled.removeIf(signal -> signal.contains("CancellationException"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"fiber", "callable", "deferred"})
    void timeoutCoversAnAsynchronousResult(String kind) {
        use(Wire.HTTP_1_TLS);
        assertThat(send(get("/" + kind + "/timed")).join().statusCode()).isEqualTo(503);

        eventually()
                .until(() ->
                        server.signals.handled.contains("asleep") == server.signals.handled.contains("interrupted"));
    }

    @ParameterizedTest
    @EnumSource
    void departureStopsTheStatementOfAHandlerThatAsksForThat(Wire chosen) {
        use(chosen);
        double before = refused("abandoned");
        var response = send(post("/query/watched"));
        awaitSignal("querying");

        response.cancel(true);

        eventually().until(() -> refused("abandoned") == before + 1);
        assertThat(receipts()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void departureCancelsAReturnedFiberOrCallable(Wire chosen) {
        use(chosen);
        for (String kind : List.of("fiber", "callable")) {
            server.signals.handled.clear();
            var response = send(get("/" + kind + "/watched"));
            awaitSignal("asleep");

            response.cancel(true);

            awaitSignal("interrupted");
        }
    }

    @Test
    void callersDeadlineCancelsAHandlerThatAsksForThat() {
        assertThat(send(get("/query/watched").header("Expect-Within", "0.3"))
                        .join()
                        .statusCode())
                .isEqualTo(503);
        assertThat(receipts()).isEmpty();
    }
}
