package io.fiberboot.internal.web;

import io.fiberboot.internal.concurrent.Deadlines;
import jakarta.servlet.http.HttpServletRequest;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a caller says of its own request. Anybody can send these headers, so they can only ask for less, and a value
 * that makes no sense is ignored without a word.
 *
 * @param highestPriority the most that the request may have
 * @param deadline when the caller will stop waiting, or {@link Deadlines#NONE}
 */
record CallerHeaders(int highestPriority, long deadline) {
    private static final Pattern INTEGER = Pattern.compile("[+-]?[0-9]{1,10}");
    private static final Pattern DECIMAL = Pattern.compile("[0-9]{1,10}(\\.[0-9]{1,20})?");
    private static final long LONGEST_NANOS = TimeUnit.DAYS.toNanos(1);
    private static final long SHORTEST_UPLOAD_BYTES = 64 * 1024;

    static CallerHeaders of(HttpServletRequest request) {
        String envoy = request.getHeader("x-envoy-expected-rq-timeout-ms");
        // To Envoy a timeout of zero is none, and any other begins when the body has arrived.
        boolean hasEnvoys = envoy != null && !envoy.equals("0") && !isUpload(request);
        return new CallerHeaders(
                priority(request.getHeader("Fiber-Priority")),
                Deadlines.earlier(
                        deadline(request.getHeader("Expect-Within"), TimeUnit.SECONDS),
                        hasEnvoys ? deadline(envoy, TimeUnit.MILLISECONDS) : Deadlines.NONE));
    }

    private static boolean isUpload(HttpServletRequest request) {
        long length = request.getContentLengthLong();
        return length < 0 ? request.getContentType() != null : length >= SHORTEST_UPLOAD_BYTES;
    }

    private static int priority(@Nullable String text) {
        long value = text != null && INTEGER.matcher(text).matches() ? Long.parseLong(text) : Long.MAX_VALUE;
        return value == (int) value ? (int) value : Integer.MAX_VALUE;
    }

    private static long deadline(@Nullable String text, TimeUnit unit) {
        if (text == null || !DECIMAL.matcher(text).matches()) {
            return Deadlines.NONE;
        }
        double nanos = Double.parseDouble(text) * unit.toNanos(1);
        return nanos > LONGEST_NANOS ? Deadlines.NONE : Deadlines.after((long) nanos);
    }
}
