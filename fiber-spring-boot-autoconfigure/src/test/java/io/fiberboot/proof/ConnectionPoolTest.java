package io.fiberboot.proof;

import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.jdbc.DataSourcePostProcessor;
import io.fiberboot.scheduler.GroupLimits;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import io.fiberboot.scheduler.SchedulerPolicy;
import io.fiberboot.testing.BuiltIn;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** HikariCP and a JDBC driver, over TCP to the {@link Database}. */
class ConnectionPoolTest {
    private static final int CONNECTIONS = 4;

    private final HikariDataSource pool = new HikariDataSource();
    private DataSource dataSource = pool;
    private volatile boolean outage;
    private Database database;
    private Scheduler scheduler;
    private JdbcTemplate jdbc;

    @BeforeEach
    void createTable(@TempDir Path folder) throws Exception {
        database = Database.open(folder);
        pool.setJdbcUrl(database.url());
        pool.setMaximumPoolSize(CONNECTIONS);
        jdbc = new JdbcTemplate(new DriverManagerDataSource(database.url()));
        jdbc.execute("drop table if exists fiber_proof");
        jdbc.execute("create table fiber_proof (id int primary key)");
    }

    @AfterEach
    void close() {
        if (scheduler != null) {
            scheduler.manager().closeNow();
        }
        pool.close();
        database.close();
    }

    @ParameterizedTest
    @MethodSource(MixedLoad.SCHEDULERS)
    void manyMoreFibersThanConnectionsAllCommit(BuiltIn algorithm, int threads) throws Exception {
        start(algorithm, threads);

        List<Integer> committed = MixedLoad.results(MixedLoad.spawn(scheduler.manager()::fiber, 300, this::insert));

        assertThat(rows()).hasSize(300).isEqualTo(committed);
        assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"1, false", "2, false", "1, true", "2, true"})
    void everyFutureCompletesAndEveryPermitReturnsWhenTheServerIsKilled(int threads, boolean gated) throws Exception {
        start(BuiltIn.SHARED_WORK, threads);
        if (gated) {
            dataSource = (DataSource) new DataSourcePostProcessor(new DefaultListableBeanFactory())
                    .postProcessAfterInitialization(pool, "pool");
        }
        pool.setConnectionTimeout(250);
        ScheduleGroup group = scheduler.createScheduleGroup("writers", GroupLimits.of(4 * CONNECTIONS));
        CountDownLatch busy = new CountDownLatch(100);
        // Each writes until it fails, so the kill finds fibers in the driver, in the pool and in the group's queue.
        List<Fiber<Void>> writers = MixedLoad.spawn(group::fiber, 48, number -> {
            for (int id = number; ; id += 48) {
                insertPatiently(id);
                busy.countDown();
            }
        });
        assertThat(busy.await(60, TimeUnit.SECONDS)).isTrue();
        assertThat(group.waiting()).isEqualTo(48 - 4 * CONNECTIONS);

        outage = true;
        database.kill();
        try {
            eventually().until(() -> writers.stream().allMatch(Future::isDone));
        } finally {
            database.restart();
        }

        assertThat(writers)
                .allSatisfy(writer -> assertThat(writer.exceptionNow()).isInstanceOf(SQLException.class));
        eventually().until(() -> scheduler.manager().statistics().unfinished() == 0);
        assertThat(scheduler.manager().statistics().admitted()).isZero();
        assertThat(group.running() + group.waiting()).isZero();
        assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();

        pool.getHikariPoolMXBean().softEvictConnections();
        outage = false;
        List<Integer> resumed =
                MixedLoad.results(MixedLoad.spawn(group::fiber, 48, number -> insertPatiently(-1 - number)));
        assertThat(rows()).containsAll(resumed);
    }

    private void start(BuiltIn algorithm, int threads) {
        scheduler = Scheduler.create(SchedulerPolicy.builder()
                .algorithm(algorithm.factory())
                .threads(threads)
                .build());
    }

    /** The wait for a connection is short so that an outage fails fast. At other times it may simply run out. */
    private int insertPatiently(int id) throws SQLException {
        while (true) {
            try {
                return insert(id);
            } catch (SQLTransientConnectionException noConnection) {
                if (outage) {
                    throw noConnection;
                }
            }
        }
    }

    private int insert(int id) throws SQLException {
        try (Connection connection = dataSource.getConnection();
                PreparedStatement insert = connection.prepareStatement("insert into fiber_proof values (?)")) {
            connection.setAutoCommit(false);
            insert.setInt(1, id);
            insert.executeUpdate();
            connection.commit();
            return id;
        }
    }

    private List<Integer> rows() {
        return jdbc.queryForList("select id from fiber_proof order by id", Integer.class);
    }
}
