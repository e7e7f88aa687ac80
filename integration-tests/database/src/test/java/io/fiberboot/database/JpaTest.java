package io.fiberboot.database;

import static io.fiberboot.database.Server.PATIENCE;
import static io.fiberboot.database.Server.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.fiberboot.fiber.Fiber;
import jakarta.persistence.EntityManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A web application as Spring Boot sets it up: Flyway, Hibernate, a pool of ten and open-in-view. */
class JpaTest {
    private static final int CONNECTIONS = 10;

    @EnableAutoConfiguration
    @Import({Jobs.class, Reports.class})
    static class Application {}

    @RestController
    static class Reports {
        final CountDownLatch poolIsFull = new CountDownLatch(CONNECTIONS);
        private final Items items;
        private final Jobs jobs;

        Reports(Items items, Jobs jobs) {
            this.items = items;
            this.jobs = jobs;
        }

        @GetMapping("/count")
        long count() {
            return items.count();
        }

        @GetMapping("/report")
        String report() throws Exception {
            items.count();
            poolIsFull.countDown();
            poolIsFull.await();
            try {
                return "Rows: " + jobs.export(items::count).join();
            } catch (CompletionException failed) {
                return NestedExceptionUtils.getMostSpecificCause(failed).getMessage();
            }
        }
    }

    private static Server server;
    private static ConfigurableApplicationContext context;
    private static HttpClient client;

    private final Items items = context.getBean(Items.class);
    private final Jobs jobs = context.getBean(Jobs.class);
    private final HikariDataSource pool = context.getBean(HikariDataSource.class);

    @BeforeAll
    static void start() {
        server = new Server();
        client = HttpClient.newHttpClient();
        context = new SpringApplicationBuilder(Application.class)
                .properties(
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "spring.jpa.open-in-view=true",
                        "spring.jpa.hibernate.ddl-auto=validate",
                        "spring.datasource.url=" + server.url,
                        "spring.datasource.hikari.connection-timeout=2000")
                .run();
    }

    @AfterAll
    static void stop() {
        client.close();
        context.close();
        server.close();
    }

    @BeforeEach
    void fillThePool() {
        items.deleteAllInBatch();
        eventually().until(() -> pool.getHikariPoolMXBean().getIdleConnections() == CONNECTIONS);
    }

    @Test
    void flywayHasMigratedThroughTheBean() {
        Flyway flyway = context.getBean(Flyway.class);

        assertThat(flyway.getConfiguration().getDataSource()).isSameAs(pool);
        assertThat(flyway.info().current().getDescription()).isEqualTo("items");
    }

    @Test
    void requestIsAnsweredWhileExportsFloodThePoolAndEveryExportCommits() throws Exception {
        CountDownLatch finish = new CountDownLatch(1);
        List<Fiber<Item>> exports = new ArrayList<>();
        for (int id = 0; id < 200; id++) {
            Item item = new Item(id);
            exports.add(jobs.export(() -> {
                finish.await();
                return items.save(item);
            }));
        }
        try {
            eventually().until(() -> pool.getHikariPoolMXBean().getActiveConnections() == CONNECTIONS - 1);

            assertThat(get("/count").get().body()).isEqualTo("0");
        } finally {
            finish.countDown();
        }

        assertThat(CompletableFuture.allOf(exports.toArray(CompletableFuture<?>[]::new)))
                .succeedsWithin(PATIENCE);
        assertThat(items.count()).isEqualTo(200);
    }

    @Test
    void cancellationStopsAQueryAndRollsBackWhatWasFlushed() throws Exception {
        EntityManager entities = context.getBean(EntityManager.class);
        Fiber<?> export = jobs.export(() -> {
            items.saveAndFlush(new Item(1));
            return entities.createNativeQuery(Server.SLOW_QUERY).getResultList();
        });
        eventually().until(() -> server.slowQueries() == 1);

        assertThat(export.cancel(true)).isTrue();

        assertThat(export.terminated()).succeedsWithin(PATIENCE);
        assertThat(server.slowQueries()).isZero();
        assertThat(pool.getHikariPoolMXBean().getIdleConnections()).isEqualTo(CONNECTIONS);
        assertThat(items.count()).isZero();
    }

    @Test
    void stallThroughOpenInViewIsNamedInTheError() throws Exception {
        List<CompletableFuture<HttpResponse<String>>> requests =
                Stream.generate(() -> get("/report")).limit(12).toList();

        assertThat(requests.stream().map(request -> request.join().body()))
                .anySatisfy(body -> assertThat(body)
                        .contains(
                                "Connection is not available",
                                "is waiting for a future: 10",
                                "spring.jpa.open-in-view"));
        assertThat(get("/report").get().body()).isEqualTo("Rows: 0");
    }

    private static CompletableFuture<HttpResponse<String>> get(String path) {
        URI uri = URI.create("http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + path);
        return client.sendAsync(HttpRequest.newBuilder(uri).build(), BodyHandlers.ofString());
    }
}
