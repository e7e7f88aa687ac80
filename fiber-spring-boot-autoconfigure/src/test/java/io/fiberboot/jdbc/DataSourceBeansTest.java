package io.fiberboot.jdbc;

import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.jdbc.Application.Calls;
import io.fiberboot.testing.ForkedJvm;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.File;
import java.sql.Connection;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.h2.jdbc.JdbcConnection;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.config.CustomScopeConfigurer;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.context.support.SimpleThreadScope;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** The ways in which applications declare data sources. */
class DataSourceBeansTest {
    private static final ThreadLocal<String> ROUTE = ThreadLocal.withInitial(() -> "east");

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withUserConfiguration(Calls.class, Application.Fibers.class)
            .withPropertyValues(Application.REPORTS)
            .withBean(MeterRegistry.class, SimpleMeterRegistry::new);

    static class Router extends AbstractRoutingDataSource {
        @Override
        protected Object determineCurrentLookupKey() {
            return ROUTE.get();
        }
    }

    static class Routing {
        @Bean
        HikariDataSource east() {
            return pool("east");
        }

        @Bean
        Router router(HikariDataSource east) {
            Router router = new Router();
            router.setTargetDataSources(Map.of("east", east, "west", new DriverManagerDataSource(url("west"))));
            return router;
        }
    }

    static class LazyRouting {
        @Bean
        HikariDataSource east() {
            HikariDataSource pool = pool("east");
            pool.setConnectionTimeout(Application.NEVER.toMillis());
            return pool;
        }

        @Bean
        Router router(HikariDataSource east) {
            LazyConnectionDataSourceProxy lazy = new LazyConnectionDataSourceProxy(east);
            lazy.setDefaultAutoCommit(true);
            lazy.setDefaultTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            Router router = new Router();
            router.setTargetDataSources(Map.of("east", lazy));
            return router;
        }
    }

    static class Unusual {
        @Bean
        DataSource finalClass() {
            return h2();
        }

        @Bean
        JdbcDataSource finalClassByName() {
            return h2();
        }

        @Bean
        EmbeddedDatabase embedded() {
            return new EmbeddedDatabaseBuilder()
                    .setType(EmbeddedDatabaseType.H2)
                    .generateUniqueName(true)
                    .build();
        }

        @Bean
        SingleConnectionDataSource single() {
            return new SingleConnectionDataSource(url("single"), false);
        }

        private static JdbcDataSource h2() {
            JdbcDataSource h2 = new JdbcDataSource();
            h2.setURL(url("plain"));
            return h2;
        }
    }

    static class Derived {
        @Bean
        HikariDataSource first() {
            HikariDataSource pool = pool("first");
            pool.setDriverClassName("org.h2.Driver");
            return pool;
        }

        @Bean
        DataSource second(HikariDataSource first) {
            return DataSourceBuilder.derivedFrom(first).url(url("second")).build();
        }
    }

    static class Scoped {
        @Bean
        static CustomScopeConfigurer scopes() {
            CustomScopeConfigurer scopes = new CustomScopeConfigurer();
            scopes.addScope("thread", new SimpleThreadScope());
            return scopes;
        }

        @Bean
        @Scope(scopeName = "thread", proxyMode = ScopedProxyMode.TARGET_CLASS)
        HikariDataSource pool() {
            return DataSourceBeansTest.pool("scoped");
        }
    }

    static final class Probe {
        public static void main(String[] arguments) {
            new ApplicationContextRunner()
                    .withUserConfiguration(Application.Fibers.class)
                    .withBean(DataSource.class, JdbcDataSource::new)
                    .run(context -> System.out.println(
                            "Wrapped: " + !(context.getBean(DataSource.class) instanceof JdbcDataSource)));
        }
    }

    @Test
    void poolKeepsItsTypeUnwrapsAndIsClosedWithTheContext() {
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl(url("started"));
        HikariDataSource started = new HikariDataSource(config);

        runner.withBean("pool", DataSource.class, () -> started).run(context -> {
            HikariDataSource pool = context.getBean(HikariDataSource.class);
            assertThat(pool.getJdbcUrl()).isEqualTo(config.getJdbcUrl());
            assertThat(pool.unwrap(HikariDataSource.class)).isSameAs(pool);
            try (Connection connection = pool.getConnection()) {
                assertThat(connection.isWrapperFor(JdbcConnection.class)).isTrue();
                assertThat(connection.unwrap(Connection.class)).isInstanceOf(JdbcConnection.class);
                assertThat(connection.getMetaData().getConnection()).isEqualTo(connection);
            }
            assertThat(refusesACancelledFiber(context, pool)).isTrue();
        });

        assertThat(started.isClosed()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"fiber.jdbc.enabled=false", "fiber.enabled=false"})
    void canBeSwitchedOff(String setting) {
        HikariDataSource pool = pool("off");

        runner.withPropertyValues(setting)
                .withBean(HikariDataSource.class, () -> pool)
                .run(context -> assertThat(context).getBean(DataSource.class).isSameAs(pool));
    }

    @Test
    void eachPoolHasAGateOfItsOwnAndOnlyOne() {
        HikariDataSource east = pool("east");
        runner.withBean("east", HikariDataSource.class, () -> east)
                .withBean("again", DataSource.class, () -> east)
                .withBean("west", HikariDataSource.class, () -> pool("west"))
                .run(context -> {
                    Calls calls = context.getBean(Calls.class);
                    Fiber<?> blocked;
                    try (Connection _ =
                            context.getBean("east", DataSource.class).getConnection()) {
                        blocked = calls.at(0, () -> database(context.getBean("again", DataSource.class)));
                        eventually().until(() -> waiting(context, "east") == 1);

                        assertThat(calls.at(0, () -> database(context.getBean("west", DataSource.class)))
                                        .join())
                                .startsWith("WEST");
                    }
                    blocked.join();
                });
    }

    @Test
    void lazyProxyTakesNoPlaceUntilItsFirstStatement() {
        try (HikariDataSource pool = pool("lazy")) {
            runner.withBean("lazy", LazyConnectionDataSourceProxy.class, () -> new LazyConnectionDataSourceProxy(pool))
                    .run(context -> {
                        DataSource lazy = context.getBean(LazyConnectionDataSourceProxy.class);
                        Calls calls = context.getBean(Calls.class);
                        Fiber<?> blocked;
                        try (Connection unused = lazy.getConnection()) {
                            calls.at(0, () -> database(lazy)).join();

                            unused.createStatement().close();
                            blocked = calls.at(0, () -> database(lazy));
                            eventually().until(() -> waiting(context, "lazy") == 1);
                        }
                        blocked.join();
                    });
        }
    }

    @Test
    void routerRoutesOnTheCallersThreadAndItsPoolsKeepTheirGates() {
        runner.withUserConfiguration(Routing.class).run(context -> {
            Router router = context.getBean(Router.class);
            Calls calls = context.getBean(Calls.class);
            try (Connection _ = router.getConnection()) {
                Fiber<String> blocked = calls.at(0, () -> database(router));
                eventually().until(() -> waiting(context, "east") == 1);

                assertThat(calls.at(0, () -> {
                                    ROUTE.set("west");
                                    return database(router);
                                })
                                .join())
                        .startsWith("WEST");

                blocked.cancel(true);
                blocked.terminated().get();
                assertThat(waiting(context, "east")).isZero();
            }
            assertThat(database(router)).startsWith("EAST");
        });
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void classThatCannotBeSubclassedKeepsTheTypeThatItsBeanPromises(CapturedOutput output) {
        runner.withUserConfiguration(Unusual.class).run(context -> {
            assertThat(refusesACancelledFiber(context, context.getBean("finalClass", DataSource.class)))
                    .isTrue();
            assertThat(refusesACancelledFiber(context, context.getBean(EmbeddedDatabase.class)))
                    .isTrue();
            assertThat(context).getBean("finalClassByName").isInstanceOf(JdbcDataSource.class);
            assertThat(output).contains("'finalClassByName'", "Declare the bean as a DataSource");

            DataSource single = context.getBean(SingleConnectionDataSource.class);
            assertThat(database(single)).isEqualTo(database(single));
        });
    }

    @Test
    void waitBehindARoutersLazyConnectionCanBeCancelled() {
        runner.withUserConfiguration(LazyRouting.class).run(context -> {
            try (Connection _ = context.getBean(HikariDataSource.class).getConnection()) {
                Fiber<String> blocked =
                        context.getBean(Calls.class).at(0, () -> database(context.getBean(Router.class)));
                eventually().until(() -> waiting(context, "east") == 1);

                blocked.cancel(true);

                blocked.terminated().get();
                assertThat(waiting(context, "east")).isZero();
            }
        });
    }

    @Test
    void poolCanBeDerivedFromTheProxyOfAnother() {
        runner.withUserConfiguration(Derived.class).run(context -> {
            HikariDataSource second = context.getBean("second", HikariDataSource.class);

            assertThat(database(second)).startsWith("SECOND");
            assertThat(waiting(context, "second")).isZero();
            assertThat(refusesACancelledFiber(context, second)).isTrue();
        });
    }

    @Test
    void scopedPoolIsGatedBehindItsProxyAlone() {
        runner.withUserConfiguration(Scoped.class).run(context -> {
            try (HikariDataSource pool = context.getBean("pool", HikariDataSource.class)) {
                assertThat(database(pool)).startsWith("SCOPED");
            }

            assertThat(context.getBean(MeterRegistry.class)
                            .get("fiber.jdbc.reserve")
                            .gauges())
                    .extracting(gauge -> gauge.getId().getTag("datasource"))
                    .containsExactly("scopedTarget.pool");
        });
    }

    @Test
    void needsNeitherHikariNorSpringJdbc() throws Exception {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !new File(entry).getName().matches("(HikariCP|spring-jdbc|micrometer-core)-.*"))
                .collect(Collectors.joining(File.pathSeparator));

        assertThat(ForkedJvm.run(Probe.class, "-cp", classPath)).contains("Wrapped: true");
    }

    private static HikariDataSource pool(String database) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url(database));
        pool.setMaximumPoolSize(1);
        return pool;
    }

    private static String url(String database) {
        return "jdbc:h2:mem:" + database + UUID.randomUUID();
    }

    private static String database(DataSource dataSource) {
        return new JdbcTemplate(dataSource).queryForObject("select database()", String.class);
    }

    private static double waiting(ApplicationContext context, String dataSource) {
        return context.getBean(MeterRegistry.class)
                .get("fiber.jdbc.waiting")
                .tag("datasource", dataSource)
                .gauge()
                .value();
    }

    private static boolean refusesACancelledFiber(ApplicationContext context, DataSource dataSource) throws Exception {
        CompletableFuture<Throwable> thrown = new CompletableFuture<>();
        context.getBean(Calls.class).at(0, () -> {
            ThisFiber.current().orElseThrow().cancel(false);
            return thrown.complete(catchThrowable(() -> database(dataSource)));
        });
        return thrown.get() != null && thrown.get().getCause() instanceof CancellationException;
    }
}
