package io.fiberboot.jdbc;

import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.jdbc.Application.Calls;
import io.fiberboot.observe.FiberCallContext;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.sql.Connection;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;

/** The pool that Spring Boot configures, with its meters and its health, and our own meters and trace. */
class BootIntegrationTest {
    @EnableAutoConfiguration
    @Import({Calls.class, EndedCalls.class})
    static class Service {
        /** Boot gives all its meters only to a pool that has started by the time it binds them. */
        Service(JdbcTemplate jdbc) {
            jdbc.execute("select 1");
        }
    }

    static class EndedCalls implements ObservationHandler<FiberCallContext> {
        final List<FiberCallContext> all = new CopyOnWriteArrayList<>();

        @Override
        public boolean supportsContext(Observation.Context context) {
            return context instanceof FiberCallContext;
        }

        @Override
        public void onStop(FiberCallContext context) {
            all.add(context);
        }
    }

    private static ConfigurableApplicationContext context;

    private final HikariDataSource pool = context.getBean(HikariDataSource.class);
    private final JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
    private final MeterRegistry meters = context.getBean(MeterRegistry.class);
    private final Calls calls = context.getBean(Calls.class);

    @BeforeAll
    static void start() {
        context = new SpringApplicationBuilder(Service.class)
                .properties(
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "management.endpoint.health.show-details=always",
                        "management.endpoint.configprops.show-values=always",
                        "management.endpoints.web.exposure.include=health,configprops",
                        "spring.jmx.enabled=true",
                        Application.REPORTS,
                        "spring.datasource.hikari.maximum-pool-size=1")
                .run();
    }

    @AfterAll
    static void stop() {
        context.close();
    }

    @Test
    void healthSeesTheDatabase() throws Exception {
        assertThat(actuator("health/db")).contains("\"UP\"", "\"H2\"");
    }

    @Test
    void poolsSettingsShowInTheActuator() throws Exception {
        assertThat(actuator("configprops/spring.datasource.hikari")).contains("\"maximumPoolSize\":1");
    }

    @Test
    void poolIsExportedToJmx() throws Exception {
        ObjectName name = new ObjectName("com.zaxxer.hikari:name=dataSource,type=HikariDataSource");

        assertThat(ManagementFactory.getPlatformMBeanServer().getAttribute(name, "MaximumPoolSize"))
                .isEqualTo(1);
    }

    @Test
    void bootsMetersCountThoseWhoWaitAtTheGate() throws Exception {
        double timeouts = meters.get("hikaricp.connections.timeout").counter().count();
        Fiber<?> waiter;
        try (Connection _ = pool.getConnection()) {
            waiter = calls.at(0, this::query);

            eventually().until(() -> gauge("hikaricp.connections.pending") == 1);
            eventually().until(() -> gauge("hikaricp.connections.active") == 1);
            assertThat(gauge("jdbc.connections.active")).isOne();
            assertThat(gauge("jdbc.connections.max")).isOne();

            waiter.cancel(true);
            waiter.terminated().get();
            pool.setConnectionTimeout(250);
            assertThatThrownBy(pool::getConnection).isInstanceOf(SQLTransientConnectionException.class);
        } finally {
            pool.setConnectionTimeout(30_000);
        }
        assertThat(meters.get("hikaricp.connections.timeout").counter().count()).isEqualTo(timeouts + 1);
        assertThat(meters.get("hikaricp.connections.acquire").timer().max(TimeUnit.MILLISECONDS))
                .isGreaterThanOrEqualTo(250);
    }

    @Test
    void meterAndTraceGiveTheWaitForAConnection() throws Exception {
        Timer low = meters.get("fiber.jdbc.wait")
                .tags("datasource", "dataSource", "priority", "low")
                .timer();
        Fiber<?> export;
        long heldFor;
        try (Connection _ = pool.getConnection()) {
            export = calls.at(-10, this::query);
            eventually().until(() -> gauge("fiber.jdbc.waiting") == 1);
            long since = System.nanoTime();
            eventually().until(() -> System.nanoTime() - since > 20_000_000);
            heldFor = System.nanoTime() - since;
        }
        export.join();
        Fiber<?> withoutDatabase = calls.at(-10, () -> true);
        withoutDatabase.join();

        FiberCallContext call = observationOf(export);
        Duration wait = call.connectionWait().orElseThrow();
        assertThat(wait).isGreaterThan(Duration.ofNanos(heldFor));
        assertThat(call.getHighCardinalityKeyValue("fiber.connection.wait.ms").getValue())
                .startsWith(wait.toMillis() + ".");
        assertThat(low.count()).isOne();
        assertThat(low.totalTime(TimeUnit.NANOSECONDS)).isEqualTo((double) wait.toNanos());
        assertThat(observationOf(withoutDatabase).getHighCardinalityKeyValue("fiber.connection.wait.ms"))
                .isNull();
    }

    private static String actuator(String path) throws Exception {
        URI uri = URI.create(
                "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + "/actuator/" + path);
        try (HttpClient client = HttpClient.newHttpClient()) {
            return client.send(HttpRequest.newBuilder(uri).build(), BodyHandlers.ofString())
                    .body();
        }
    }

    private FiberCallContext observationOf(Fiber<?> fiber) {
        return context.getBean(EndedCalls.class).all.stream()
                .filter(call -> call.fiber().orElse(null) == fiber)
                .findFirst()
                .orElseThrow();
    }

    private Integer query() {
        return jdbc.queryForObject("select 1", Integer.class);
    }

    private double gauge(String name) {
        return meters.get(name).gauge().value();
    }
}
