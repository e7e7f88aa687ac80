package io.fiberboot.benchmarks.incidents;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.fiberboot.benchmarks.trial.Connection;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;

/** A client on a bad line. */
interface SlowClient {
    int PIECES = 20;
    int PIECE_BYTES = 1024;

    /** Takes this long over one request, and returns its status. */
    int exchange(Socket socket, Duration time) throws IOException, InterruptedException;

    default int statusAfter(int port, Duration time) throws InterruptedException {
        try (Socket socket = new Socket()) {
            socket.setReceiveBufferSize(4 * PIECE_BYTES);
            socket.setSoTimeout(10_000);
            socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            return exchange(socket, time);
        } catch (IOException failure) {
            return Connection.BROKEN;
        }
    }

    static int upload(Socket socket, Duration time) throws IOException, InterruptedException {
        String head = "POST /upload HTTP/1.1\r\nHost: localhost\r\nContent-Length: " + PIECES * PIECE_BYTES;
        socket.getOutputStream().write((head + "\r\n\r\n").getBytes(US_ASCII));
        for (int piece = 0; piece < PIECES; piece++) {
            Thread.sleep(time.dividedBy(PIECES));
            socket.getOutputStream().write(new byte[PIECE_BYTES]);
        }
        return readStatus(socket);
    }

    /** Reads the beginning of a response that no buffer can hold, and leaves. */
    static int download(Socket socket, Duration time) throws IOException, InterruptedException {
        socket.getOutputStream().write("GET /download HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(US_ASCII));
        int status = readStatus(socket);
        for (int piece = 0; piece < PIECES && status == Tally.SERVED; piece++) {
            Thread.sleep(time.dividedBy(PIECES));
            socket.getInputStream().skipNBytes(PIECE_BYTES);
        }
        return status;
    }

    private static int readStatus(Socket socket) throws IOException {
        String line = new String(socket.getInputStream().readNBytes(12), US_ASCII);
        if (line.length() < 12) {
            throw new EOFException();
        }
        return Integer.parseInt(line, 9, 12, 10);
    }
}
