package io.fiberboot.benchmarks.incidents;

import java.net.InetSocketAddress;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;

/** A schema of the drill's own on the PostgreSQL server, and an administrator's session in it. */
final class Database implements AutoCloseable {
    private static final String SETTING = "spring.datasource.url=";

    private final String schema = "fiber_incidents_" + ProcessHandle.current().pid();
    private final String url;
    private final URI server;
    private final Connection session;

    Database(String serverUrl) throws SQLException {
        url = serverUrl + (serverUrl.contains("?") ? "&" : "?") + "currentSchema=" + schema;
        server = URI.create(serverUrl.substring("jdbc:".length()));
        session = DriverManager.getConnection(url);
        execute("create schema " + schema);
        execute("create table item (id int primary key, stock int); insert into item values (1, 0), (2, 0)");
        execute("create table delay (seconds float); insert into delay values (0)");
    }

    InetSocketAddress address() {
        return new InetSocketAddress(server.getHost(), server.getPort() < 0 ? 5432 : server.getPort());
    }

    /** Returns the setting that connects an application. */
    String direct() {
        return SETTING + url;
    }

    String through(Relay relay) {
        return SETTING + url.replace("//" + server.getRawAuthority(), "//127.0.0.1:" + relay.port());
    }

    /** Locks the row that {@code /update} wants, until the result is closed. */
    AutoCloseable lockRow() throws SQLException {
        execute("begin; select from item where id = 2 for update");
        return () -> execute("rollback");
    }

    /** Sets how long the query of {@code /delayed} takes. */
    void setDelay(Duration delay) throws SQLException {
        execute("update delay set seconds = " + delay.toMillis() / 1e3);
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = session.createStatement()) {
            statement.execute(sql);
        }
    }

    @Override
    public void close() throws SQLException {
        try (session) {
            execute("drop schema " + schema + " cascade");
        }
    }
}
