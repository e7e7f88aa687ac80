package io.fiberboot.libraries;

import static io.fiberboot.libraries.Fixtures.PATIENCE;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A {@code redis-server} from the path, on loopback. It ends when its shell's input does, and so with this JVM. */
final class RedisServer implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    static final String HOST = LOOPBACK.getHostAddress();

    final int port;
    private final Process shell;

    RedisServer() throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, LOOPBACK)) {
            port = free.getLocalPort();
        }
        String script = "redis-server --bind %s --port %d --save '' & read line; kill $!".formatted(HOST, port);
        shell = new ProcessBuilder("sh", "-c", script)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        await("redis-server, which must be installed")
                .atMost(PATIENCE)
                .ignoreExceptions()
                .until(() -> {
                    try (Socket socket = new Socket(LOOPBACK, port)) {
                        return socket.isConnected();
                    }
                });
    }

    @Override
    public void close() throws IOException {
        shell.getOutputStream().close();
        shell.onExit().join();
    }
}
