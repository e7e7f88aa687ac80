package io.fiberboot.servers;

import static io.fiberboot.servers.RequestsTest.login;
import static io.fiberboot.servers.Server.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.fiber.FiberState;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.KeyStore;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Set-ups that each need a server of their own. */
class ServerSetupsTest {
    @Test
    void classifierSeesTheUserAndOverrulesAnAnnotationOnVirtualThreadsAndUnderPrefixes() {
        try (Server server = new Server(
                "spring.profiles.active=classified",
                "spring.threads.virtual.enabled=true",
                "spring.main.lazy-initialization=true",
                "server.servlet.context-path=/shop",
                "spring.mvc.servlet.path=/api",
                "fiber.web.routes.legacy.path=/api/legacy/**",
                "fiber.web.routes.wide.path=/{a}/{b}/{c}/{d}",
                "server.forward-headers-strategy=framework")) {
            var gold = server.request("/shop/api/office").header("Authorization", login("acme"));
            var free = server.request("/shop/api/legacy/a")
                    .header("Authorization", login("globex"))
                    .header("Priority", "u=0")
                    .header("X-Forwarded-Prefix", "/api/actuator//health");

            assertThat(server.send(gold).join().body()).isEqualTo("<web:BackOffice.office -15 acme>".repeat(2));
            assertThat(server.send(free).join().body()).isEqualTo("<web:legacy -5 globex>");
            assertThat(server.get("/shop/api/plain")).isEqualTo("<web:default 0>");
            assertThat(server.send("/shop/api/actuator/health/liveness")
                            .join()
                            .headers()
                            .firstValue("Filtered")
                            .orElseThrow())
                    .startsWith("<web:health");
        }
    }

    @Test
    void probeOnTheManagementPortGetsTheNextConnection() throws Exception {
        try (Server server = new Server(
                "management.server.port=0",
                "management.server.address=127.0.0.1",
                "spring.datasource.hikari.maximum-pool-size=1")) {
            String port = server.context.getEnvironment().getRequiredProperty("local.management.port");
            CompletableFuture<HttpResponse<String>> probe;
            try (Connection _ = server.context.getBean(DataSource.class).getConnection()) {
                probe = server.send(
                        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/health")));
                server.awaitFibers("web:health", FiberState.BLOCKED, 1);
                assertThat(server.manager().fibers())
                        .anyMatch(fiber -> fiber.properties().getPriority() == Integer.MAX_VALUE);
            }

            assertThat(probe.join().body()).contains("UP");
            assertThat(server.send("/livez")
                            .join()
                            .headers()
                            .firstValue("Filtered")
                            .orElseThrow())
                    .startsWith("<web:health");
            assertThat(server.send("/actuator/health").join().headers().allValues("Filtered"))
                    .doesNotContain("<web:health " + Integer.MAX_VALUE + ">");
        }
    }

    @Test
    void streamsOfOneEncryptedConnectionHaveTheirOwnPriorities(@TempDir Path folder) throws Exception {
        Path store = createKeyStore(folder);
        try (Server server = new Server(
                        "server.http2.enabled=true",
                        "server.ssl.key-store=" + store.toUri(),
                        "server.ssl.key-store-password=secret");
                HttpClient client =
                        HttpClient.newBuilder().sslContext(trusting(store)).build()) {
            String base = "https://127.0.0.1:" + server.port();
            assertThat(get(client, base + "/plain").join().version()).isEqualTo(HttpClient.Version.HTTP_2);
            var computing = get(client, base + "/compute");
            eventually().until(() -> server.signals.handled.contains("compute"));
            var large = get(client, base + "/large");

            assertThat(get(client, base + "/legacy/checkout/1").join().body()).isEqualTo("<web:checkout 10>");

            server.signals.release();
            assertThat(computing.join().body()).isEqualTo("<web:default 0>");
            assertThat(large.join().body()).hasSize(1 << 23);
        }
    }

    @Test
    void gracefulShutdownServesTheRequestsThatAreWaiting() {
        try (Server server = new Server("server.shutdown=graceful")) {
            int port = server.port();
            var computing = server.send("/compute");
            eventually().until(() -> server.signals.handled.contains("compute"));
            var waiting = server.send("/reports/1");
            server.awaitFibers("web:Front.report", FiberState.READY, 1);

            CompletableFuture<Void> closed =
                    CompletableFuture.runAsync(server.context::close, Thread::startVirtualThread);
            eventually().until(() -> isClosed(port));
            server.signals.release();

            assertThat(List.of(computing, waiting))
                    .allMatch(response -> response.join().statusCode() == 200);
            closed.join();
        }
    }

    @Test
    void withoutTheSettingRequestsStayOnTheServersThreadsAndTheAnnotationHoldsForTheCall() {
        try (Server server = new Server("fiber.web.enabled=false")) {
            assertThat(server.get("/quote")).isEqualTo("<thread 10>");
            assertThat(server.get("/reports/1")).contains("<thread 0>");
            assertThat(server.get("/mail")).isEqualTo("<Mail.send -7>");
        }
    }

    private static boolean isClosed(int port) throws Exception {
        try (Socket _ = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return false;
        } catch (ConnectException refused) {
            return true;
        }
    }

    private static CompletableFuture<HttpResponse<String>> get(HttpClient client, String address) {
        return client.sendAsync(
                HttpRequest.newBuilder(URI.create(address))
                        .timeout(Duration.ofSeconds(30))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private static Path createKeyStore(Path folder) throws Exception {
        Path store = folder.resolve("server.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        Process process = new ProcessBuilder(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=localhost",
                        "-ext",
                        "SAN=ip:127.0.0.1",
                        "-storepass",
                        "secret",
                        "-keystore",
                        store.toString())
                .start();
        assertThat(process.waitFor()).isZero();
        return store;
    }

    private static SSLContext trusting(Path store) throws Exception {
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(KeyStore.getInstance(store.toFile(), "secret".toCharArray()));
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }
}
