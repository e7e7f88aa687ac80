package io.fiberboot.benchmarks.load;

import com.zaxxer.hikari.HikariDataSource;
import io.fiberboot.jdbc.DataSourcePostProcessor;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.h2.tools.Server;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;

/** A full HikariCP pool on an H2 server in this JVM, over loopback TCP. It lasts as long as the process. */
public final class Database {
    private final HikariDataSource pool = new HikariDataSource();
    private DataSource source = pool;

    public Database(int connections) throws SQLException {
        System.setProperty("h2.bindAddress", "127.0.0.1");
        Server server = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon", "-ifNotExists")
                .start();
        pool.setJdbcUrl("jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/mem:prices");
        pool.setMaximumPoolSize(connections);
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute(
                    "create table price(id int primary key, cents int) as select x, x from system_range(1, 100)");
        }
        List<Connection> all = new ArrayList<>();
        while (all.size() < connections) {
            all.add(connect());
        }
        for (Connection connection : all) {
            connection.close();
        }
    }

    /** Puts in front of the pool what the starter puts in front of every data source bean. */
    Database asBean() {
        source = (DataSource) new DataSourcePostProcessor(new DefaultListableBeanFactory())
                .postProcessAfterInitialization(pool, "pool");
        return this;
    }

    public Connection connect() throws SQLException {
        return source.getConnection();
    }

    /** Borrows a connection for one look-up by primary key. */
    void query() throws SQLException {
        try (Connection connection = connect();
                PreparedStatement statement = connection.prepareStatement("select cents from price where id = ?")) {
            statement.setInt(1, 42);
            try (ResultSet row = statement.executeQuery()) {
                if (!row.next()) {
                    throw new SQLException("The price is missing");
                }
            }
        }
    }
}
