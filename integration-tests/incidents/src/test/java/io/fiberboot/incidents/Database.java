package io.fiberboot.incidents;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.h2.tools.Server;

/** An H2 server that can go down, and come back at the same address as itself or as another. */
final class Database implements AutoCloseable {
    private static final String KEY = "store";

    private final int port;
    private Server server;

    Database(String name) throws SQLException {
        System.setProperty("h2.bindAddress", "127.0.0.1");
        server = serve(name, 0);
        port = server.getPort();
    }

    String url() {
        return "jdbc:h2:tcp://127.0.0.1:" + port + "/" + KEY + ";USER=sa";
    }

    void stop() {
        server.stop();
    }

    void start(String name) throws SQLException {
        server = serve(name, port);
    }

    private static Server serve(String name, int port) throws SQLException {
        try (Connection connection =
                        DriverManager.getConnection("jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1", "sa", "");
                Statement statement = connection.createStatement()) {
            statement.execute("create table if not exists server as select '" + name + "' as name");
        }
        return Server.createTcpServer("-tcpPort", Integer.toString(port), "-tcpDaemon", "-key", KEY, "mem:" + name)
                .start();
    }

    @Override
    public void close() {
        stop();
    }
}
