package io.fiberboot.servers;

import static io.fiberboot.servers.RequestsTest.login;
import static io.fiberboot.servers.Server.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.annotation.FiberPriority;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.fiber.ThisFiber;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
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
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.sql.DataSource;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.http2.Http2Protocol;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.core.Ordered;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.graphql.data.method.annotation.QueryMapping;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.stereotype.Controller;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Set-ups that each need a server of their own. */
@ExtendWith(OutputCaptureExtension.class)
class ServerSetupsTest {
    @Test
    void classifierSeesTheUserAndOverrulesAnAnnotationOnVirtualThreadsAndUnderPrefixes(CapturedOutput log)
            throws Exception {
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
            var wordy = server.request("/shop/api/plain").header("Tenant", "x".repeat(1000));
            assertThat(server.send(wordy).join().statusCode()).isEqualTo(400);
            assertThat(server.pipeline("/shop/api/customers/" + "x".repeat(1000) + "?rank=1"))
                    .startsWith("HTTP/1.1 400");
            assertThat(log.getAll()).doesNotContain("InvalidNameException", "x".repeat(1000));
            assertThat(server.get("/shop/api/plain")).isEqualTo("<web:Front.plain 0>");
            assertThat(server.send("/shop/api/actuator/health/liveness")
                            .join()
                            .headers()
                            .firstValue("Filtered")
                            .orElseThrow())
                    .startsWith("<web:health");
        }
    }

    @Test
    void managementPortAnswersBesideAComputationAndItsProbeAsksForAConnectionAboveAll() {
        try (Server server =
                new Server(WatchedPool.class, "management.server.port=0", "management.server.address=127.0.0.1")) {
            String port = server.context.getEnvironment().getRequiredProperty("local.management.port");
            var probe = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/health"));
            assertThat(server.send(probe).join().body()).contains("UP");
            assertThat(server.signals.handled).contains("connect <thread " + Integer.MAX_VALUE + ">");

            var computing = server.send("/compute");
            eventually().until(() -> server.signals.handled.contains("compute"));
            var fibers = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/fibers"));
            assertThat(server.send(fibers).join().statusCode()).isEqualTo(200);
            assertThat(computing).isNotDone();
            server.signals.release();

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

    /** Notes with which priority each connection is asked for. */
    static class WatchedPool {
        @Bean
        @Primary
        DataSource watched(Shop.Signals signals) {
            return new DelegatingDataSource(new DriverManagerDataSource("jdbc:h2:mem:watched;DB_CLOSE_DELAY=-1")) {
                @Override
                public Connection getConnection() throws SQLException {
                    signals.handled.add("connect " + Shop.here());
                    return super.getConnection();
                }
            };
        }
    }

    @Test
    void settingsOfTheServerKeepTheirMeaningOrSaySo(CapturedOutput log) throws Exception {
        String prefix = "server." + System.getProperty("expected.server");
        try (Server server = new Server(
                prefix + ".max-connections=10",
                prefix + ".threads.max=50",
                "fiber.web.routes.errors.path=/error",
                "fiber.web.routes.errors.group=exports",
                "server.shutdown=immediate",
                "fiber.shutdown-timeout=1h",
                "management.endpoints.web.base-path=/",
                "management.endpoints.web.path-mapping.health=/status",
                "management.endpoint.health.group.own.include=ping",
                "management.endpoint.health.group.own.additional-path=server:alive")) {
            assertThat(log.getAll()).containsOnlyOnce(prefix + ".threads.max does not limit requests");
            for (String probe : List.of("/status", "/status/liveness", "/alive")) {
                assertThat(server.pipeline(probe)).contains("Filtered: <web:health", "UP");
            }

            try (ExecutorService clients = Executors.newVirtualThreadPerTaskExecutor()) {
                var responses = Stream.generate(() -> clients.submit(() -> server.pipeline("/block/bulk")))
                        .limit(20)
                        .toList();
                eventually().until(() -> server.signals.handled.size() >= 10);
                server.signals.release();
                for (Future<String> response : responses) {
                    assertThat(response.get()).startsWith("HTTP/1.1 200");
                }
            }

            server.signals.reset();
            server.send("/office/export");
            eventually().until(() -> server.signals.handled.contains("export"));
            var errorPage = server.send("/broken");
            eventually().until(() -> server.group("exports").waiting() == 1);
            server.signals.release();
            assertThat(errorPage.join().statusCode()).isEqualTo(409);

            server.send("/sleep");
            eventually().until(() -> server.signals.handled.contains("sleep"));
            server.context.close();
            eventually().until(() -> server.signals.handled.contains("interrupted"));
        }
    }

    @Test
    void poolThatTheApplicationGivesTheServerStopsStartUp() {
        assertThatThrownBy(() ->
                        Server.start(OwnPool.class, "logging.level.root=off").close())
                .hasStackTraceContaining("it would not be used");
    }

    /** By reflection, as the factories are in other packages in Spring Boot 4. */
    static class OwnPool {
        @Bean
        WebServerFactoryCustomizer<WebServerFactory> fourThreads() {
            return factory -> {
                if (System.getProperty("expected.server").equals("jetty")) {
                    OnJetty.setPool(factory);
                } else {
                    OnTomcat.setPool(factory);
                }
            };
        }

        private static final class OnJetty {
            static void setPool(Object factory) {
                new BeanWrapperImpl(factory).setPropertyValue("threadPool", new QueuedThreadPool(4));
            }
        }

        private static final class OnTomcat {
            static void setPool(Object factory) {
                Connector connector = new Connector();
                connector.setPort(0);
                connector.setProperty("address", "127.0.0.1");
                connector.getProtocolHandler().setExecutor(Executors.newFixedThreadPool(4));
                Method add =
                        ReflectionUtils.findMethod(factory.getClass(), "addAdditionalConnectors", Connector[].class);
                if (add == null) {
                    add = ReflectionUtils.findMethod(
                            factory.getClass(), "addAdditionalTomcatConnectors", Connector[].class);
                }
                ReflectionUtils.invokeMethod(add, factory, (Object) new Connector[] {connector});
            }
        }
    }

    @Test
    @EnabledIfSystemProperty(named = "expected.server", matches = "tomcat")
    void limitOfRunningStreamsThatTheApplicationHasSetStays() {
        try (Server server = new Server(TwentyStreams.class, "server.http2.enabled=true")) {
            assertThat(server.context.getBean(TwentyStreams.class).limit.getAsInt())
                    .isEqualTo(20);
        }
    }

    /** Sets what is also Tomcat's default, before the starter's customizer. By reflection, as {@link OwnPool} is. */
    static class TwentyStreams implements WebServerFactoryCustomizer<WebServerFactory>, Ordered {
        IntSupplier limit;

        @Override
        public void customize(WebServerFactory factory) {
            Method add = ReflectionUtils.findMethod(factory.getClass(), "addConnectorCustomizers", (Class<?>[]) null);
            Class<?> type = add.getParameterTypes()[0].componentType();
            Consumer<Object> action = connector -> {
                Http2Protocol http2 = (Http2Protocol) ((Connector) connector).findUpgradeProtocols()[0];
                http2.setMaxConcurrentStreamExecution(20);
                limit = http2::getMaxConcurrentStreamExecution;
            };
            Object[] customizers = (Object[]) Array.newInstance(type, 1);
            customizers[0] = Proxy.newProxyInstance(
                    type.getClassLoader(),
                    new Class<?>[] {type},
                    (_, called, arguments) -> called.getDeclaringClass() == Object.class
                            ? called.invoke(action, arguments)
                            : Consumer.class.getMethod("accept", Object.class).invoke(action, arguments));
            ReflectionUtils.invokeMethod(add, factory, (Object) customizers);
        }

        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }
    }

    @Test
    void timeoutOnAMethodThatIsNoHandlerStopsStartUp() {
        assertThatThrownBy(() ->
                        Server.start(NoHandler.class, "logging.level.root=off").close())
                .hasStackTraceContaining("NoHandler.export()")
                .hasStackTraceContaining("has a timeout or cancelOnDisconnect, and handles no web request");
    }

    static class NoHandler {
        @FiberPriority(timeout = "1s")
        void export() {}
    }

    @Controller
    static class Queries {
        @QueryMapping
        @FiberPriority(-10)
        public String bulk() {
            return Shop.here();
        }

        @QueryMapping
        public String quick() {
            return Shop.here();
        }
    }

    @Test
    void workThatARequestHandsToBootsVirtualThreadsStaysOnFibers() throws Exception {
        try (Server server = new Server(
                Queries.class,
                "spring.threads.virtual.enabled=true",
                "spring.task.execution.thread-name-prefix=own-",
                "spring.graphql.schema.locations=classpath:queries/",
                "fiber.web.routes.graphql.path=/graphql",
                "fiber.web.routes.graphql.priority=3")) {
            var query = server.request("/graphql")
                    .header("Content-Type", "application/json")
                    .POST(HttpRequest.BodyPublishers.ofString("{\"query\":\"{bulk quick}\"}"));

            assertThat(server.send(query).join().body()).containsPattern("<own-\\d+ -10>.*<own-\\d+ 3>");
            server.signals.release();
            assertThat(server.get("/stream")).endsWith(" -10>").doesNotEndWith("<thread -10>");
            assertThat(server.context
                            .getBean("applicationTaskExecutor", AsyncTaskExecutor.class)
                            .submit(Shop::here)
                            .get())
                    .isEqualTo("<thread 0>");
        }
    }

    @RestController
    static class Handing {
        private final InheritableThreadLocal<String> user = new InheritableThreadLocal<>();

        @Autowired
        AsyncTaskExecutor applicationTaskExecutor;

        @GetMapping("/hand")
        String hand() throws Exception {
            user.set("ada");
            return applicationTaskExecutor
                    .submit(() -> user.get() + " " + ThisFiber.current().isPresent() + " " + ThisFiber.timeLeft())
                    .get();
        }
    }

    @Test
    void suchWorkKeepsInheritableThreadLocalsAndHasNoDeadline() throws Exception {
        try (Server server = new Server(Handing.class, "spring.threads.virtual.enabled=true")) {
            assertThat(server.send(server.request("/hand").header("Expect-Within", "60"))
                            .join()
                            .body())
                    .isEqualTo("ada true Optional.empty");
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
            assertThat(computing.join().body()).isEqualTo("<web:Front.compute 0>");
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

    static Path createKeyStore(Path folder) throws Exception {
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

    static SSLContext trusting(Path store) throws Exception {
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(KeyStore.getInstance(store.toFile(), "secret".toCharArray()));
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }
}
