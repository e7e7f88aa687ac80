package io.fiberboot.libraries;

import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.autoconfigure.FiberAutoConfiguration;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.ThisFiber;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.slf4j.MDC;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.transaction.annotation.EnableTransactionManagement;

/** What the tests of this module share. */
public final class Fixtures {
    public static final Duration PATIENCE = Duration.ofSeconds(30);

    private Fixtures() {}

    /** Where a body ran. */
    public record Place(String fiber, int priority, String group, String request) {
        public static Place ofCaller() {
            return ThisFiber.current()
                    .map(fiber -> new Place(
                            fiber.name(), fiber.properties().getPriority(), fiber.group(), MDC.get("request")))
                    .orElseGet(() -> new Place("none, but " + Thread.currentThread(), 0, null, MDC.get("request")));
        }
    }

    public static ApplicationContextRunner fibers() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(AopAutoConfiguration.class, FiberAutoConfiguration.class))
                .withPropertyValues("fiber.schedulers.default.groups.single.max-concurrency=1");
    }

    public static void sleepForEver() throws InterruptedException {
        new CountDownLatch(1).await();
    }

    /** Says that the body has come this far, and goes on after a cancellation as if there had been none. */
    public static void swallowInterrupt(CountDownLatch reached) {
        reached.countDown();
        try {
            sleepForEver();
        } catch (InterruptedException _) {
            // The careless code under test.
        }
    }

    /** Cancels a call once it has come so far, and waits for its body to end. */
    public static void cancelAndAwait(Future<?> call, CountDownLatch reached) throws InterruptedException {
        assertThat(reached.await(30, TimeUnit.SECONDS))
                .as("the body was reached")
                .isTrue();
        assertThat(call.cancel(true)).isTrue();
        assertThat(((Fiber<?>) call).terminated()).succeedsWithin(PATIENCE);
    }

    public static void insert(ApplicationContext context) {
        context.getBean(JdbcTemplate.class).update("insert into item values (1)");
    }

    /** Returns the number of committed rows. */
    public static int rows(ApplicationContext context) {
        return context.getBean(JdbcTemplate.class).queryForObject("select count(*) from item", Integer.class);
    }

    @Configuration(proxyBeanMethods = false)
    public static class Database {
        @Bean
        EmbeddedDatabase dataSource() {
            return new EmbeddedDatabaseBuilder()
                    .setType(EmbeddedDatabaseType.H2)
                    .generateUniqueName(true)
                    .build();
        }

        @Bean
        JdbcTemplate jdbcTemplate(DataSource dataSource) {
            JdbcTemplate jdbc = new JdbcTemplate(dataSource);
            jdbc.execute("create table item (id int)");
            return jdbc;
        }

        @Bean
        DataSourceTransactionManager transactionManager(DataSource dataSource) {
            return new DataSourceTransactionManager(dataSource);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableTransactionManagement
    @Import(Database.class)
    public static class Transactions {}
}
