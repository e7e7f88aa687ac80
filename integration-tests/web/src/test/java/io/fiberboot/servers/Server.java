package io.fiberboot.servers;

import static org.awaitility.Awaitility.await;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.awaitility.core.ConditionFactory;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** The {@link Shop} on loopback, on whichever server the class path has. */
final class Server implements AutoCloseable {
    final ConfigurableApplicationContext context;
    final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    final Shop.Signals signals;

    Server(String... settings) {
        this(Shop.class, settings);
    }

    Server(Class<?> extra, String... settings) {
        context = start(extra, settings);
        signals = context.getBean(Shop.Signals.class);
    }

    /** Beans that have a profile are left out unless a setting turns it on. */
    static ConfigurableApplicationContext start(Class<?> extra, String... settings) {
        return new SpringApplicationBuilder(Shop.class, extra)
                .properties(
                        "server.port=0",
                        "server.address=127.0.0.1",
                        "spring.main.banner-mode=off",
                        "logging.level.root=warn",
                        "spring.jpa.open-in-view=true",
                        "spring.jpa.properties.hibernate.hbm2ddl.auto=create",
                        "management.endpoint.health.probes.enabled=true",
                        "management.endpoint.health.probes.add-additional-paths=true",
                        "management.endpoints.web.exposure.include=health,fibers",
                        "fiber.web.enabled=true",
                        "fiber.priorities.urgent=10",
                        "fiber.schedulers.default.threads=1",
                        "fiber.schedulers.default.groups.exports.max-concurrency=1",
                        "fiber.schedulers.default.groups.exports.queue-capacity=2",
                        "fiber.web.routes.legacy.path=/legacy/**",
                        "fiber.web.routes.legacy.priority=-5",
                        "fiber.web.routes.checkout.path=/legacy/checkout/**",
                        "fiber.web.routes.checkout.method=get, post",
                        "fiber.web.routes.checkout.priority=URGENT")
                .properties(settings)
                .run();
    }

    static ConditionFactory eventually() {
        return await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(60));
    }

    int port() {
        return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    }

    HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port() + path));
    }

    CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
        return client.sendAsync(request.timeout(Duration.ofSeconds(30)).build(), HttpResponse.BodyHandlers.ofString());
    }

    CompletableFuture<HttpResponse<String>> send(String path) {
        return send(request(path));
    }

    String get(String path) {
        return send(path).join().body();
    }

    /** Sends the requests as they are spelt, at once on one connection, and returns all that comes back. */
    String pipeline(String... paths) throws IOException {
        StringBuilder requests = new StringBuilder();
        for (int index = 0; index < paths.length; index++) {
            requests.append("GET " + paths[index] + " HTTP/1.1\r\nHost: 127.0.0.1\r\n")
                    .append(index == paths.length - 1 ? "Connection: close\r\n\r\n" : "\r\n");
        }
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port())) {
            socket.getOutputStream().write(requests.toString().getBytes(StandardCharsets.US_ASCII));
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    FiberManager manager() {
        return context.getBean(FiberManager.class);
    }

    MeterRegistry meters() {
        return context.getBean(MeterRegistry.class);
    }

    ScheduleGroup group(String name) {
        return context.getBean(Scheduler.class).group(name).orElseThrow();
    }

    void awaitInProgress(int requests) {
        eventually().until(() -> meters().get("fiber.web.requests").gauge().value() == requests);
    }

    void awaitFibers(String name, FiberState state, int count) {
        eventually()
                .until(() -> manager().fibers().stream()
                                .filter(fiber -> is(fiber, name, state))
                                .count()
                        == count);
    }

    private static boolean is(Fiber<?> fiber, String name, FiberState state) {
        return fiber.name().equals(name) && fiber.fiberState() == state;
    }

    @Override
    public void close() {
        signals.release();
        client.shutdownNow();
        context.close();
    }
}
