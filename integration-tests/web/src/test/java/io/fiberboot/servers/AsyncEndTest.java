package io.fiberboot.servers;

import static io.fiberboot.servers.Server.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.servers.Streams.Ending;
import io.fiberboot.servers.Streams.Kind;
import io.fiberboot.servers.Streams.Script;
import io.fiberboot.servers.Streams.Stage;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Random;
import org.apache.catalina.startup.Tomcat;
import org.apache.coyote.http2.Http2Protocol;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.test.util.ReflectionTestUtils;

/** However an asynchronous request ends, it stops counting against the capacity and its permit returns. */
class AsyncEndTest {
    private static final long SEED = Long.getLong("seed", 1);

    private static final int HEADERS = 1;
    private static final int RST_STREAM = 3;
    private static final int SETTINGS = 4;

    private static Server server;

    private enum Client {
        STAYS,
        CLOSES,
        RESETS,
        CANCELS_ITS_STREAM
    }

    @BeforeAll
    static void start() {
        server = new Server(
                Streams.class,
                "spring.mvc.async.request-timeout=-1",
                "server.http2.enabled=true",
                "logging.level.org=off");
        if (System.getProperty("expected.server").equals("tomcat")) {
            OnTomcat.discardUsedRequests(server);
        }
    }

    private static final class OnTomcat {
        /** After some resets Tomcat reuses an HTTP/2 request that it has not cleared, which then reaches no filter. */
        static void discardUsedRequests(Server server) {
            Object webServer = ReflectionTestUtils.invokeMethod(server.context, "getWebServer");
            Tomcat tomcat = ReflectionTestUtils.invokeMethod(webServer, "getTomcat");
            ((Http2Protocol) tomcat.getConnector().findUpgradeProtocols()[0]).setDiscardRequestsAndResponses(true);
        }
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @ParameterizedTest
    @EnumSource
    void allReturnsWheneverTheClientLeaves(Kind kind) throws Exception {
        Random random = new Random(SEED + kind.name().hashCode());
        for (Stage stage : Stage.values()) {
            for (Client client : Client.values()) {
                play(new Script(kind, stage, Ending.COMPLETES), client);
            }
            for (Ending ending : Ending.values()) {
                play(new Script(kind, stage, ending), Client.values()[random.nextInt(Client.values().length)]);
            }
        }
    }

    @Test
    void callableKeepsThePermitThoughItsRequestHasTimedOut() {
        Script script = new Script(Kind.CALLABLE, Stage.BODY, Ending.TIMES_OUT);
        // On a busy machine the timeout may cancel the Callable before it has begun.
        eventually().until(() -> server.send(pathOf(script)).join().statusCode() == 503 && script.paused.isDone());
        server.awaitInProgress(0);

        assertThat(server.send("/impatient/export").join().statusCode()).isEqualTo(503);

        script.resumed.complete(true);
        assertThat(server.send("/office").join().statusCode()).isEqualTo(200);
    }

    @Test
    void taskThatTheServerStartsWorksUnderThePermitUntilItReturns() {
        var response = server.send("/streams/started").join();
        assertThat(response.headers().firstValue("Rendered").orElseThrow()).endsWith(" -10>");
        server.awaitInProgress(0);

        assertThat(server.send("/impatient/export").join().statusCode()).isEqualTo(503);

        server.signals.release();
        assertThat(server.send("/office").join().statusCode()).isEqualTo(200);
    }

    private static String pathOf(Script script) {
        return server.context.getBean(Streams.class).pathOf(script);
    }

    private static void play(Script script, Client client) throws Exception {
        String path = pathOf(script);
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            socket.getOutputStream().write(client == Client.CANCELS_ITS_STREAM ? overHttp2(path) : overHttp1(path));
            // Some endings come before the stage.
            eventually()
                    .alias(script + ", whose client " + client)
                    .until(() -> script.paused.isDone() || (script.dispatched.isDone() && isIdle()));
            switch (client) {
                case STAYS -> Thread.startVirtualThread(() -> discard(socket));
                case CLOSES -> socket.close();
                case RESETS -> {
                    socket.setSoLinger(true, 0);
                    socket.close();
                }
                case CANCELS_ITS_STREAM ->
                    socket.getOutputStream()
                            .write(frame(RST_STREAM, 0, 1, "\0\0\0\10").getBytes(ISO_8859_1));
            }
            script.resumed.complete(true);

            eventually()
                    .alias(script + ", whose client " + client + ", with seed " + SEED)
                    .until(() -> script.dispatched.isDone() && isIdle());
        }
    }

    private static byte[] overHttp1(String path) {
        return ("GET " + path + " HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n").getBytes(ISO_8859_1);
    }

    /** By hand, as the JDK's client would share one connection, which a server closes after many resets. */
    private static byte[] overHttp2(String path) {
        String getOverHttp = "\u0082\u0086";
        String headers = getOverHttp + "\4" + (char) path.length() + path + "\1\11" + "127.0.0.1";
        int endsHeadersAndStream = 5;
        return ("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(SETTINGS, 0, 0, "")
                        + frame(HEADERS, endsHeadersAndStream, 1, headers))
                .getBytes(ISO_8859_1);
    }

    private static String frame(int type, int flags, int stream, String payload) {
        return "\0\0" + (char) payload.length() + (char) type + (char) flags + "\0\0\0" + (char) stream + payload;
    }

    private static void discard(Socket socket) {
        try {
            socket.getInputStream().transferTo(OutputStream.nullOutputStream());
        } catch (IOException closed) {
            // The test has closed the socket.
        }
    }

    private static boolean isIdle() {
        return server.meters().get("fiber.web.requests").gauge().value() == 0
                && server.group("exports").running() == 0;
    }
}
