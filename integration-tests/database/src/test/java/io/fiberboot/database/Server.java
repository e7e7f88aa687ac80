package io.fiberboot.database;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.UUID;
import org.awaitility.core.ConditionFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** An empty schema on the PostgreSQL server that {@code FIBER_POSTGRES_URL} names, or else H2 in memory. */
final class Server implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final String POSTGRES = System.getenv("FIBER_POSTGRES_URL");

    static final String SLOW_QUERY = POSTGRES != null
            ? "select pg_sleep(600) as slow"
            : "select sum(mod(x, 7)) from system_range(1, 9000000000000) as slow";
    static final String SESSION = POSTGRES != null ? "select pg_backend_pid()" : "select session_id()";

    private final String name = "fiber_" + UUID.randomUUID().toString().replace('-', '_');

    final String url = POSTGRES != null
            ? POSTGRES + "&currentSchema=" + name
            : "jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1;USER=sa";

    /** Goes past any pool. */
    final JdbcTemplate direct = new JdbcTemplate(new DriverManagerDataSource(url));

    Server() {
        if (POSTGRES != null) {
            direct.execute("create schema " + name);
        }
    }

    static ConditionFactory eventually() {
        return await().pollInterval(Duration.ofMillis(10)).atMost(PATIENCE);
    }

    int slowQueries() {
        return direct.queryForObject(
                POSTGRES != null
                        ? "select count(*) from pg_stat_activity where state = 'active' and query like '%as slow'"
                        : "select count(*) from information_schema.sessions where executing_statement like '%as slow'",
                Integer.class);
    }

    @Override
    public void close() {
        direct.execute(POSTGRES != null ? "drop schema " + name + " cascade" : "shutdown");
    }
}
