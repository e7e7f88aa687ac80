package io.fiberboot.incidents;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Another service, which leaves its callers hanging while a test wants it to. */
final class Upstream implements AutoCloseable {
    private final HttpServer server =
            HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1000, "/", this::handle);
    private final Queue<HttpExchange> hanging = new ConcurrentLinkedQueue<>();
    private boolean isHung;

    Upstream() throws IOException {
        server.start();
    }

    URI uri() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }

    int callers() {
        return hanging.size();
    }

    synchronized void hang() {
        isHung = true;
    }

    synchronized void recover() {
        isHung = false;
        for (HttpExchange exchange; (exchange = hanging.poll()) != null; ) {
            answer(exchange);
        }
    }

    private synchronized void handle(HttpExchange exchange) {
        if (isHung) {
            hanging.add(exchange);
        } else {
            answer(exchange);
        }
    }

    private static void answer(HttpExchange exchange) {
        try (exchange) {
            byte[] body = "upstream".getBytes(US_ASCII);
            // The server keeps few idle connections, and closing one unannounced would fail a later call.
            exchange.getResponseHeaders().add("Connection", "close");
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
