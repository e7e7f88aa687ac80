package io.fiberboot.database;

import static io.fiberboot.database.Server.PATIENCE;
import static io.fiberboot.database.Server.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.autoconfigure.FiberAutoConfiguration;
import io.fiberboot.autoconfigure.FiberJdbcAutoConfiguration;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.fiber.ThisFiber;
import java.sql.Connection;
import java.util.concurrent.CountDownLatch;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;

/** Pools that get the cancellation, though not the order. Each has one connection and waits for it without limit. */
class OtherPoolsTest {
    @AutoClose
    private final Server server = new Server();

    @ParameterizedTest
    @ValueSource(classes = {BasicDataSource.class, org.apache.tomcat.jdbc.pool.DataSource.class})
    void statementStopsAndItsConnectionStays(Class<? extends DataSource> type) {
        with(type).run(context -> {
            JdbcTemplate jdbc = new JdbcTemplate(context.getBean(type));
            int session = jdbc.queryForObject(Server.SESSION, Integer.class);
            Fiber<?> fiber = context.getBean(Jobs.class).withoutTransaction(() -> jdbc.queryForList(Server.SLOW_QUERY));
            eventually().until(() -> server.slowQueries() == 1);

            fiber.cancel(true);

            assertThat(fiber.terminated()).succeedsWithin(PATIENCE);
            assertThat(server.slowQueries()).isZero();
            assertThat(jdbc.queryForObject(Server.SESSION, Integer.class)).isEqualTo(session);
        });
    }

    @ParameterizedTest
    @ValueSource(classes = {BasicDataSource.class, org.apache.tomcat.jdbc.pool.DataSource.class})
    void waitForAConnectionEnds(Class<? extends DataSource> type) {
        with(type).run(context -> {
            DataSource pool = context.getBean(type);
            try (Connection _ = pool.getConnection()) {
                Fiber<?> fiber = context.getBean(Jobs.class).withoutTransaction(pool::getConnection);
                eventually().until(() -> fiber.fiberState() == FiberState.BLOCKED);

                fiber.cancel(true);

                assertThat(fiber.terminated()).succeedsWithin(PATIENCE);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(classes = {BasicDataSource.class, org.apache.tomcat.jdbc.pool.DataSource.class})
    void nextCallerDoesNotCommitWhatACancelledFiberLeftOpen(Class<? extends DataSource> type) {
        server.direct.execute("create table item (id int)");
        with(type).run(context -> {
            DataSource pool = context.getBean(type);
            CountDownLatch inserted = new CountDownLatch(1);
            Fiber<?> fiber = context.getBean(Jobs.class).withoutTransaction(() -> {
                try (Connection connection = pool.getConnection()) {
                    connection.setAutoCommit(false);
                    connection.createStatement().execute("insert into item values (1)");
                    inserted.countDown();
                    new CountDownLatch(1).await();
                    return true;
                }
            });
            inserted.await();
            fiber.cancel(true);
            assertThat(fiber.terminated()).succeedsWithin(PATIENCE);

            try (Connection connection = pool.getConnection()) {
                connection.setAutoCommit(true);
            }

            assertThat(server.direct.queryForList("select id from item")).isEmpty();
        });
    }

    @ParameterizedTest
    @ValueSource(classes = {BasicDataSource.class, org.apache.tomcat.jdbc.pool.DataSource.class})
    @EnabledIfEnvironmentVariable(named = "FIBER_POSTGRES_URL", matches = ".+")
    void nextCallerGetsAnotherSessionIfItsCleanUpWasRefused(Class<? extends DataSource> type) {
        with(type).run(context -> {
            DataSource pool = context.getBean(type);
            JdbcTemplate jdbc = new JdbcTemplate(pool);
            int session = jdbc.queryForObject(Server.SESSION, Integer.class);
            Fiber<?> fiber = context.getBean(Jobs.class).withoutTransaction(() -> {
                try (Connection connection = pool.getConnection()) {
                    connection.createStatement().execute("select pg_advisory_lock(7)");
                    ThisFiber.current().orElseThrow().cancel(false);
                    return connection.createStatement().execute("select pg_advisory_unlock(7)");
                }
            });

            assertThat(fiber.terminated()).succeedsWithin(PATIENCE);
            assertThat(jdbc.queryForObject(Server.SESSION, Integer.class)).isNotEqualTo(session);
        });
    }

    private <T extends DataSource> ApplicationContextRunner with(Class<T> type) {
        T pool = DataSourceBuilder.create().type(type).url(server.url).build();
        BeanWrapper settings = new BeanWrapperImpl(pool);
        if (pool instanceof BasicDataSource) {
            settings.setPropertyValue("maxTotal", 1);
        } else {
            settings.setPropertyValue("initialSize", 1);
            settings.setPropertyValue("maxActive", 1);
            settings.setPropertyValue("maxWait", -1);
        }
        return new ApplicationContextRunner()
                .withConfiguration(
                        AutoConfigurations.of(FiberAutoConfiguration.class, FiberJdbcAutoConfiguration.class))
                .withUserConfiguration(Jobs.class)
                .withBean("pool", type, () -> pool, definition -> definition.setDestroyMethodName("close"));
    }
}
