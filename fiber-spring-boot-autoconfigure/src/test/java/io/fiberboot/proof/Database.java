package io.fiberboot.proof;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import org.h2.tools.Server;

/** A database server on the loopback interface that a test may kill. What was committed survives. */
public sealed interface Database extends AutoCloseable {
    /**
     * Returns the PostgreSQL server that the environment names, or else starts H2 in a folder. {@code FIBER_POSTGRES_URL}
     * is a JDBC URL with the user in it, and {@code FIBER_POSTGRES_CONTROL} a program that takes {@code kill} or
     * {@code start}. {@code .ci/postgres start} prints both.
     */
    static Database open(Path folder) throws Exception {
        String url = System.getenv("FIBER_POSTGRES_URL");
        if (url == null) {
            return new H2(folder);
        }
        String control = System.getenv("FIBER_POSTGRES_CONTROL");
        assertThat(control)
                .as("FIBER_POSTGRES_CONTROL, which must be set along with FIBER_POSTGRES_URL")
                .isNotBlank();
        // The tests run in two JVMs, and each may kill the server or drop a table.
        FileChannel turn = FileChannel.open(Path.of("target", "postgres.lock"), CREATE, WRITE);
        turn.lock();
        return new Postgres(url, control, folder.resolve("control.log"), turn);
    }

    /** Starts H2 in a folder, whatever the environment says. */
    static Database h2(Path folder) throws SQLException {
        return new H2(folder);
    }

    String url();

    /** Ends the server without a word to its clients. */
    void kill() throws Exception;

    /** Returns once the server takes connections at the same URL again. */
    void restart() throws Exception;

    @Override
    void close();

    record Postgres(String url, String control, Path log, FileChannel turn) implements Database {
        @Override
        public void kill() throws IOException, InterruptedException {
            run("kill");
        }

        @Override
        public void restart() throws IOException, InterruptedException {
            run("start");
        }

        @Override
        public void close() {
            try {
                turn.close(); // Whoever started the server stops it.
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private void run(String command) throws IOException, InterruptedException {
            int status = new ProcessBuilder(control, command)
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start()
                    .waitFor();
            assertThat(status)
                    .as("status of %s %s: %s", control, command, Files.readString(log, StandardCharsets.UTF_8))
                    .isZero();
        }
    }

    final class H2 implements Database {
        private final Path folder;
        private final int port;
        private Server server;

        private H2(Path folder) throws SQLException {
            this.folder = folder;
            server = start(0);
            port = server.getPort();
        }

        private Server start(int wantedPort) throws SQLException {
            return Server.createTcpServer(
                            "-tcpPort",
                            String.valueOf(wantedPort),
                            "-tcpDaemon",
                            "-ifNotExists",
                            "-baseDir",
                            folder.toString())
                    .start();
        }

        @Override
        public String url() {
            return "jdbc:h2:tcp://127.0.0.1:" + port + "/orders";
        }

        @Override
        public void kill() {
            server.stop();
        }

        @Override
        public void restart() throws SQLException {
            server = start(port);
        }

        @Override
        public void close() {
            server.stop();
        }
    }
}
