package io.fiberboot.clients;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;

/** A server that records its requests. It is a peer by its name, and a stranger by its address. */
final class Upstream implements AutoCloseable {
    static final String PEERS = "fiber.http.peers=localhost";

    final List<Seen> seen = new CopyOnWriteArrayList<>();
    /** Begins the responses of {@code /slow}, and ends those of {@code /stream}. */
    final CompletableFuture<Boolean> release = new CompletableFuture<>();

    private final HttpServer server;

    record Seen(String method, String path, Headers headers, String body) {
        String header(String name) {
            return headers.getFirst(name);
        }
    }

    Upstream() throws IOException {
        this(HttpServer.create());
    }

    Upstream(HttpServer server) throws IOException {
        this.server = server;
        server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server.createContext("/", this::answer);
        server.start();
    }

    String peer(String path) {
        return (server instanceof HttpsServer ? "https" : "http") + "://localhost:"
                + address().getPort() + path;
    }

    InetSocketAddress address() {
        return server.getAddress();
    }

    String stranger(String path) {
        return peer(path).replace("localhost", "127.0.0.1");
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String path = exchange.getRequestURI().getPath();
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            seen.add(new Seen(exchange.getRequestMethod(), path, exchange.getRequestHeaders(), body));
            String[] words = path.split("/", -1);
            switch (words[1]) {
                case "away", "here" -> {
                    exchange.getResponseHeaders().set("Location", words[1].equals("away") ? stranger("/end") : "/end");
                    exchange.sendResponseHeaders(Integer.parseInt(words[2]), -1);
                }
                case "detour", "back" -> {
                    exchange.getResponseHeaders()
                            .set("Location", words[1].equals("detour") ? stranger("/back") : peer("/end"));
                    exchange.sendResponseHeaders(307, -1);
                }
                case "refuse" -> {
                    exchange.getResponseHeaders().set("Retry-After", "1");
                    exchange.sendResponseHeaders(503, -1);
                }
                default -> {
                    if (words[1].equals("slow")) {
                        release.join();
                    }
                    exchange.sendResponseHeaders(200, 0);
                    exchange.getResponseBody().write("done".getBytes(UTF_8));
                    if (words[1].equals("stream")) {
                        exchange.getResponseBody().flush();
                        release.join();
                    }
                }
            }
        }
    }

    @Override
    public void close() {
        release.complete(true);
        server.stop(0);
    }
}
