package io.fiberboot.database;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.aop.support.AopUtils;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cloud.context.properties.ConfigurationPropertiesRebinder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.client.RestClient;

/** A refresh treats the proxy of a pool as it would treat the pool. */
class CloudRefreshTest {
    private static final String HIKARI = HikariDataSource.class.getName();

    @EnableAutoConfiguration
    static class Application {}

    @TempDir
    Path folder;

    private ConfigurableApplicationContext context;

    @AfterEach
    void close() {
        if (context != null) {
            context.close();
        }
    }

    @Test
    void runningPoolIsLeftAloneHoweverItIsExempted() throws IOException {
        start("");
        HikariDataSource pool = context.getBean(HikariDataSource.class);
        assertThat(AopUtils.isAopProxy(pool)).isTrue();
        ConfigurationPropertiesRebinder rebinder = context.getBean(ConfigurationPropertiesRebinder.class);
        assertThat(rebinder.rebind("dataSource")).isFalse();

        refreshWith("");
        refreshWith(neverRefreshable("com.example.Ledger," + HIKARI));
        assertThat(rebinder.getNeverRefreshable()).contains("com.example.Ledger");
        refreshWith(neverRefreshable("dataSource"));
        assertThat(rebinder.getNeverRefreshable()).containsExactly("dataSource");

        assertThat(pool.getMaximumPoolSize()).isEqualTo(2);
    }

    @Test
    void settingOnTheCommandLineIsKept() throws IOException {
        start("", "--" + neverRefreshable(HIKARI + ",ledger"));

        refreshWith("");

        assertThat(context.getBean(ConfigurationPropertiesRebinder.class).getNeverRefreshable())
                .contains("ledger");
        assertThat(context.getBean(HikariDataSource.class).getMaximumPoolSize()).isEqualTo(2);
    }

    @Test
    void poolThatTheUserDoesNotExemptIsResized() throws IOException {
        start(neverRefreshable("ledger"));

        write(neverRefreshable("ledger"), 3);
        refresh();

        assertThat(context.getBean(HikariDataSource.class).getMaximumPoolSize()).isEqualTo(3);
    }

    private void start(String setting, String... arguments) throws IOException {
        write(setting, 2);
        context = new SpringApplicationBuilder(Application.class)
                .properties(
                        "spring.config.location="
                                + folder.resolve("application.properties").toUri(),
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "spring.flyway.enabled=false",
                        "spring.data.jpa.repositories.enabled=false",
                        "management.endpoints.web.exposure.include=refresh,health")
                .run(arguments);
    }

    /** Also sets the pool's name, which a running pool refuses. */
    private void refreshWith(String setting) throws IOException {
        write(setting + "\nspring.datasource.hikari.pool-name=orders", 3);
        refresh();
    }

    /** The client throws unless both answers are a success. */
    private void refresh() {
        RestClient actuator = RestClient.create(
                "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + "/actuator");
        assertThat(actuator.post()
                        .uri("/refresh")
                        .retrieve()
                        .toBodilessEntity()
                        .getStatusCode()
                        .value())
                .isEqualTo(200);
        assertThat(actuator.get().uri("/health").retrieve().body(String.class)).contains("\"UP\"");
        assertThat(context.getBean(JdbcTemplate.class).queryForObject("select 1", Integer.class))
                .isOne();
    }

    private void write(String setting, int connections) throws IOException {
        Files.writeString(
                folder.resolve("application.properties"),
                setting + "\nspring.datasource.hikari.maximum-pool-size=" + connections);
    }

    private static String neverRefreshable(String names) {
        return "spring.cloud.refresh.never-refreshable=" + names;
    }
}
