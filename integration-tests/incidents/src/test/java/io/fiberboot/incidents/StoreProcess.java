package io.fiberboot.incidents;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The {@link Store} in a JVM of its own, which can be cold, paused and terminated, and a client for it. */
final class StoreProcess implements AutoCloseable {
    static final int POOL_SIZE = 4;

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Process process;
    private final int port;

    StoreProcess(String databaseUrl, URI upstream) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Xmx512m",
                // HikariCP does not know H2's error for a lost server, so it must check each connection that it lends.
                "-Dcom.zaxxer.hikari.aliveBypassWindowMs=-1",
                Store.class.getName(),
                "--fiber.web.enabled=true",
                "--fiber.schedulers.default.threads=2",
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--server.tomcat.accept-count=1000",
                "--spring.main.banner-mode=off",
                "--logging.level.root=warn",
                "--logging.level.com.zaxxer=error",
                "--spring.datasource.url=" + databaseUrl,
                "--spring.datasource.hikari.maximum-pool-size=" + POOL_SIZE,
                "--upstream=" + upstream);
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        process = builder.redirectErrorStream(true).start();
        CompletableFuture<Integer> listening = new CompletableFuture<>();
        Thread.ofPlatform().daemon().start(() -> passOnOutput(listening));
        port = listening.join();
    }

    private void passOnOutput(CompletableFuture<Integer> listening) {
        process.inputReader(UTF_8).lines().forEach(line -> {
            System.out.println(line);
            if (line.startsWith(Store.LISTENING)) {
                listening.complete(Integer.valueOf(line.substring(Store.LISTENING.length())));
            }
        });
        listening.completeExceptionally(new IllegalStateException("The application did not start"));
    }

    /** Gives the status and the body, as in {@code 200 primary}. */
    CompletableFuture<String> send(String path) {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .build();
        return client.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                .thenApply(response -> response.statusCode() + " " + response.body());
    }

    List<CompletableFuture<String>> send(int count, String path) {
        return Stream.generate(() -> send(path)).limit(count).toList();
    }

    String get(String path) {
        return send(path).join();
    }

    /** Sends the head of a request in HTTP/1.0, whose response is not chunked and ends with the connection. */
    Socket open(String methodAndPath, int contentLength) throws IOException {
        Socket socket = new Socket();
        socket.setReceiveBufferSize(64 << 10);
        socket.setSoTimeout(60_000);
        socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        String head = methodAndPath + " HTTP/1.0\r\nContent-Length: " + contentLength + "\r\n\r\n";
        socket.getOutputStream().write(head.getBytes(US_ASCII));
        return socket;
    }

    boolean acceptsConnections() {
        try (Socket _ = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return true;
        } catch (IOException refused) {
            return false;
        }
    }

    /** Uses the shell's own {@code kill}, as a small image has no other. */
    void signal(String name) throws IOException, InterruptedException {
        Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
        assertThat(kill.waitFor()).isZero();
    }

    int awaitExit() throws InterruptedException {
        return process.waitFor();
    }

    @Override
    public void close() {
        client.shutdownNow();
        process.destroyForcibly().onExit().join();
    }
}
