package io.fiberboot.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import io.fiberboot.testing.ForkedJvm;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Shuts down whole applications, each in a JVM of its own. */
class ShutdownTest {

    @TempDir
    Path directory;

    private String database() {
        // H2 has a shutdown hook of its own, which would race Spring's.
        return "jdbc:h2:file:" + directory.resolve("orders") + ";DB_CLOSE_ON_EXIT=FALSE";
    }

    private ForkedApplication start(Class<?> main, String webApplicationType) throws IOException {
        return ForkedApplication.start(
                main,
                "--spring.datasource.url=" + database(),
                "--spring.datasource.username=sa",
                "--spring.main.web-application-type=" + webApplicationType,
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--fiber.schedulers.default.groups.orders.max-concurrency=4");
    }

    private int rows() {
        return new JdbcTemplate(new DriverManagerDataSource(database(), "sa", ""))
                .queryForObject("select count(*) from item", Integer.class);
    }

    static class Orders {
        private final JdbcTemplate jdbc;

        Orders(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
            jdbc.execute("create table item (id int)");
        }

        @FiberAsync(group = "orders")
        @Transactional
        public void save(int id, Callable<Boolean> mayFinish) {
            jdbc.update("insert into item values (?)", id);
            await().pollInSameThread()
                    .pollInterval(Duration.ofMillis(5))
                    .forever()
                    .until(mayFinish);
        }
    }

    /** Holds twenty calls, four running and sixteen waiting, until the drain has begun. */
    @EnableAutoConfiguration
    @Import({Orders.class, SlowController.class})
    static class Shop {
        public static void main(String[] arguments) {
            ConfigurableApplicationContext context = SpringApplication.run(Shop.class, arguments);
            FiberManager manager = context.getBean(FiberManager.class);
            CompletableFuture<Void> draining = CompletableFuture.runAsync(
                    () -> await().pollInSameThread()
                            .forever()
                            .untilAsserted(() -> assertThatThrownBy(() -> manager.spawn(() -> {}))),
                    Thread::startVirtualThread);
            for (int id = 0; id < 20; id++) {
                context.getBean(Orders.class).save(id, draining::isDone);
            }
            ScheduleGroup group =
                    context.getBean(Scheduler.class).group("orders").orElseThrow();
            System.out.println("accepted: " + group.running() + " running, " + group.waiting() + " waiting");
            System.out.println("listening on " + context.getEnvironment().getProperty("local.server.port"));
        }
    }

    @RestController
    static class SlowController {
        private final Orders orders;

        SlowController(Orders orders) {
            this.orders = orders;
        }

        @GetMapping("/order")
        String order(@RequestParam Path signal) {
            System.out.println("request in flight");
            await().pollInSameThread().forever().until(() -> Files.exists(signal));
            orders.save(20, () -> true);
            return "accepted";
        }
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "Windows has no SIGTERM")
    void sigtermLosesNeitherAcceptedCallsNorThoseOfRequestsInFlight() throws Exception {
        try (ForkedApplication shop = start(Shop.class, "servlet");
                HttpClient client = HttpClient.newHttpClient()) {
            assertThat(shop.awaitLine("accepted: ")).isEqualTo("4 running, 16 waiting");
            Path signal = directory.resolve("signal");
            URI order = URI.create("http://127.0.0.1:" + shop.awaitLine("listening on ") + "/order?signal="
                    + URLEncoder.encode(signal.toString(), StandardCharsets.UTF_8));
            CompletableFuture<HttpResponse<String>> response =
                    client.sendAsync(HttpRequest.newBuilder(order).build(), HttpResponse.BodyHandlers.ofString());
            shop.awaitLine("request in flight");

            shop.terminate();
            shop.awaitLine("Commencing graceful shutdown");
            Files.createFile(signal);

            assertThat(response.get().body()).isEqualTo("accepted");
            assertThat(shop.awaitExit()).isEqualTo(128 + 15);
            assertThat(shop.output()).doesNotContain("ERROR", "shutdown-timeout");
        }
        assertThat(rows()).isEqualTo(20 + 1);
    }

    /** Its calls can finish only after the main thread has ended. */
    @EnableAutoConfiguration
    @Import(Orders.class)
    static class Batch {
        public static void main(String[] arguments) {
            SpringApplication application = new SpringApplication(Batch.class);
            // Without the hook's drain, nothing but the unfinished work keeps the JVM alive.
            application.setRegisterShutdownHook(false);
            Orders orders = application.run(arguments).getBean(Orders.class);
            Thread main = Thread.currentThread();
            for (int id = 0; id < 20; id++) {
                orders.save(id, () -> !main.isAlive());
            }
        }
    }

    @Test
    void applicationWhoseMainReturnsFinishesItsWorkAndThenExits() throws Exception {
        try (ForkedApplication batch = start(Batch.class, "none")) {
            assertThat(batch.awaitExit()).as(batch.output()).isZero();
        }
        assertThat(rows()).isEqualTo(20);
    }

    @Test
    void fiftyContextsLeaveNoThreadAndNoClassLoader() throws Exception {
        // Spring's caches hold classes softly. The option lets a collection clear them before the heap is full.
        assertThat(ForkedJvm.run(Redeployments.class, "-XX:SoftRefLRUPolicyMSPerMB=0", "-XX:TieredStopAtLevel=1"))
                .contains("collected 50");
    }
}
