package io.fiberboot.internal.http;

import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.concurrent.Deadlines;
import java.math.BigDecimal;
import java.net.SocketTimeoutException;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/** What a peer is told of the calling fiber or thread. */
final class PeerHeaders {
    static final String PRIORITY = "Fiber-Priority";
    static final String EXPECT_WITHIN = "Expect-Within";

    private PeerHeaders() {}

    static boolean isOurs(String name) {
        return name.equalsIgnoreCase(PRIORITY) || name.equalsIgnoreCase(EXPECT_WITHIN);
    }

    static void write(BiConsumer<String, String> headers) throws SocketTimeoutException {
        headers.accept(PRIORITY, Integer.toString(Caller.attributes().priority()));
        writeTimeLeft(headers);
    }

    /** Throws an exception that clients do not retry, if the time has run out. */
    static void writeTimeLeft(BiConsumer<String, String> headers) throws SocketTimeoutException {
        long deadline = deadline();
        if (deadline != Deadlines.NONE) {
            long millis = TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime());
            if (millis <= 0) {
                throw new SocketTimeoutException("The call was not sent, because its caller's deadline has passed. "
                        + "Put a call that must still go out in ThisFiber.shielded.");
            }
            headers.accept(EXPECT_WITHIN, BigDecimal.valueOf(millis, 3).toPlainString());
        }
    }

    /** Shielded code has none, as it often cleans up after the very timeout. */
    static long deadline() {
        return Caller.isShielded() ? Deadlines.NONE : Caller.deadline();
    }
}
