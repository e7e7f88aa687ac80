package io.fiberboot.jdbc;

import static io.fiberboot.testing.Managers.eventually;

import com.zaxxer.hikari.HikariDataSource;
import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.autoconfigure.FiberAutoConfiguration;
import io.fiberboot.autoconfigure.FiberJdbcAutoConfiguration;
import io.fiberboot.autoconfigure.FiberObservabilityAutoConfiguration;
import io.fiberboot.fiber.Fiber;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** A Spring application with one HikariCP pool and an empty table {@code fiber_item}. */
final class Application implements AutoCloseable {
    /** Longer than a test may take. */
    static final Duration NEVER = Duration.ofMinutes(10);

    @ImportAutoConfiguration({
        FiberAutoConfiguration.class,
        FiberObservabilityAutoConfiguration.class,
        FiberJdbcAutoConfiguration.class
    })
    static class Fibers {}

    static class Calls {
        @FiberAsync(priorityExpression = "#priority")
        public <T> Fiber<T> at(int priority, Callable<T> body) throws Exception {
            return Fiber.completed(body.call());
        }

        @FiberAsync(group = "reports", timeout = "1s")
        public <T> Fiber<T> report(Callable<T> body) throws Exception {
            return Fiber.completed(body.call());
        }
    }

    static final String CREATE_TABLE = "create table fiber_item (id int primary key, amount int default 0)";
    static final int REPORTS_AT_ONCE = 8;
    static final String REPORTS = "fiber.schedulers.default.groups.reports.max-concurrency=" + REPORTS_AT_ONCE;

    final HikariDataSource pool;
    final JdbcTemplate jdbc;
    final TransactionTemplate transaction;
    final TransactionTemplate newTransaction;
    final Calls calls;

    /** Goes past the pool. */
    final JdbcTemplate direct;

    private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();

    Application(String url, int connections, Duration connectionTimeout) {
        direct = new JdbcTemplate(new DriverManagerDataSource(url));
        direct.execute("drop table if exists fiber_item");
        direct.execute(CREATE_TABLE);
        TestPropertyValues.of(REPORTS).applyTo(context);
        context.registerBean("pool", HikariDataSource.class, () -> {
            HikariDataSource created = new HikariDataSource();
            created.setJdbcUrl(url);
            created.setMaximumPoolSize(connections);
            created.setConnectionTimeout(connectionTimeout.toMillis());
            created.setAllowPoolSuspension(true);
            created.setInitializationFailTimeout(NEVER.toMillis());
            return created;
        });
        context.registerBean(MeterRegistry.class, SimpleMeterRegistry::new);
        context.register(Calls.class, Fibers.class);
        context.refresh();
        pool = context.getBean(HikariDataSource.class);
        calls = context.getBean(Calls.class);
        jdbc = new JdbcTemplate(pool);
        transaction = new TransactionTemplate(new DataSourceTransactionManager(pool));
        newTransaction = new TransactionTemplate(transaction.getTransactionManager());
        newTransaction.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);

        // A short timeout must not run while the pool fills.
        jdbc.execute("select 1");
        eventually().until(() -> pool.getHikariPoolMXBean().getIdleConnections() == connections);
    }

    <T> Fiber<T> at(int priority, Callable<T> body) {
        try {
            return calls.at(priority, body);
        } catch (Exception thrownOnlyByTheBody) {
            throw new AssertionError(thrownOnlyByTheBody);
        }
    }

    int insert(int id) {
        return jdbc.update("insert into fiber_item (id) values (?)", id);
    }

    int rows() {
        return direct.queryForObject("select count(*) from fiber_item", Integer.class);
    }

    int active() {
        return pool.getHikariPoolMXBean().getActiveConnections();
    }

    MeterRegistry meters() {
        return context.getBean(MeterRegistry.class);
    }

    int gauge(String name) {
        return (int) meters().get(name).gauge().value();
    }

    void awaitWaiting(int callers) {
        eventually().until(() -> gauge("fiber.jdbc.waiting"), waiting -> waiting == callers);
    }

    @Override
    public void close() {
        context.close();
    }
}
