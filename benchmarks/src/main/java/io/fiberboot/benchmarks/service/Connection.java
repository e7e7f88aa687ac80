package io.fiberboot.benchmarks.service;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One kept-alive HTTP/1.1 connection, for the service's short answers. The load shares the service's cores, and a full
 * client would take as much of them as the service does.
 */
final class Connection {
    private final int port;
    private final byte[] buffer = new byte[2048];
    private @Nullable Socket socket;

    Connection(int port) {
        this.port = port;
    }

    /** Returns the status, or 0 if the connection broke. */
    int get(String path) {
        try {
            String answer = exchange(path);
            if (answer.contains("\r\nconnection: close")) {
                close();
            }
            return Integer.parseInt(answer, 9, 12, 10);
        } catch (IOException broken) {
            close();
            return 0;
        }
    }

    private String exchange(String path) throws IOException {
        Socket open = socket;
        if (open == null) {
            open = new Socket(InetAddress.getLoopbackAddress(), port);
            open.setTcpNoDelay(true);
            socket = open;
        }
        open.getOutputStream().write(("GET " + path + " HTTP/1.1\r\nHost: localhost\r\n\r\n").getBytes(US_ASCII));
        String answer = "";
        while (!isComplete(answer)) {
            int read = open.getInputStream().read(buffer);
            if (read < 0) {
                throw new EOFException();
            }
            answer += new String(buffer, 0, read, US_ASCII).toLowerCase(Locale.ROOT);
        }
        return answer;
    }

    private static boolean isComplete(String answer) {
        int body = answer.indexOf("\r\n\r\n") + 4;
        int length = answer.indexOf("content-length: ") + 16;
        if (body < 4 || length < 16) {
            return body >= 4 && answer.endsWith("0\r\n\r\n") && answer.length() > body;
        }
        return answer.length() - body >= Integer.parseInt(answer, length, answer.indexOf('\r', length), 10);
    }

    void close() {
        try (Socket _ = socket) {
            socket = null;
        } catch (IOException alreadyBroken) {
            // The next request opens another.
        }
    }
}
