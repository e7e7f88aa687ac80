package io.fiberboot.benchmarks.trial;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One kept-alive HTTP/1.1 connection, for the service's short answers. The load shares the service's cores, and a full
 * client would take as much of them as the service does.
 */
public final class Connection {
    /** In place of a status: the connection broke, or could not be made. */
    public static final int BROKEN = 0;

    /** In place of a status: the client gave up, and closed the connection. */
    public static final int TIMED_OUT = 1;

    private static final Duration PATIENCE = Duration.ofDays(1);

    private final int port;
    private final byte[] buffer = new byte[2048];
    private @Nullable Socket socket;

    public Connection(int port) {
        this.port = port;
    }

    /** Returns the status. */
    public int get(String path) {
        return get(path, System.nanoTime() + PATIENCE.toNanos());
    }

    /** The same, but gives up when {@link System#nanoTime} reaches the deadline. */
    public int get(String path, long deadline) {
        return send("GET " + path + " HTTP/1.1\r\nHost: localhost\r\n\r\n", deadline);
    }

    /** Sends a short text, and tells the service how long the client will wait. */
    public int post(String path, long deadline) {
        return send(
                "POST " + path + " HTTP/1.1\r\nHost: localhost\r\nExpect-Within: " + millisUntil(deadline) / 1e3
                        + "\r\nContent-Type: text/plain\r\nContent-Length: 5\r\n\r\norder",
                deadline);
    }

    private int send(String request, long deadline) {
        try {
            String answer = exchange(request, deadline);
            if (answer.contains("\r\nconnection: close")) {
                close();
            }
            return Integer.parseInt(answer, 9, 12, 10);
        } catch (IOException failure) {
            close();
            return failure instanceof SocketTimeoutException ? TIMED_OUT : BROKEN;
        }
    }

    private String exchange(String request, long deadline) throws IOException {
        Socket open = socket;
        if (open == null) {
            open = new Socket();
            socket = open;
            open.setTcpNoDelay(true);
            open.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), millisUntil(deadline));
        }
        open.getOutputStream().write(request.getBytes(US_ASCII));
        String answer = "";
        while (!isComplete(answer)) {
            if (deadline - System.nanoTime() <= 0) {
                throw new SocketTimeoutException();
            }
            open.setSoTimeout(millisUntil(deadline));
            int read = open.getInputStream().read(buffer);
            if (read < 0) {
                throw new EOFException();
            }
            answer += new String(buffer, 0, read, US_ASCII).toLowerCase(Locale.ROOT);
        }
        return answer;
    }

    /** A timeout of 0 would be none. */
    private static int millisUntil(long deadline) {
        return Math.clamp((deadline - System.nanoTime()) / 1_000_000, 1, Integer.MAX_VALUE);
    }

    private static boolean isComplete(String answer) {
        int body = answer.indexOf("\r\n\r\n") + 4;
        int length = answer.indexOf("content-length: ") + 16;
        if (body < 4 || length < 16) {
            return body >= 4 && answer.endsWith("0\r\n\r\n") && answer.length() > body;
        }
        return answer.length() - body >= Integer.parseInt(answer, length, answer.indexOf('\r', length), 10);
    }

    public void close() {
        try (Socket _ = socket) {
            socket = null;
        } catch (IOException alreadyBroken) {
            // The next request opens another.
        }
    }
}
