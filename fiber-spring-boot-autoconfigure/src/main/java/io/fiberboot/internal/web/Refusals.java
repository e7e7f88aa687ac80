package io.fiberboot.internal.web;

import static java.nio.charset.StandardCharsets.US_ASCII;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.web.cors.CorsUtils;

/** Writes a 503. Not by {@code sendError}: an error page costs time, and may turn the status into a demand to log in. */
final class Refusals {
    private static final Log log = LogFactory.getLog(Refusals.class);

    /** Clients that were refused together must not all return together. */
    private static final int LATEST_RETRY_SECONDS = 5;

    private static final String PROBLEM = """
            {"type":"about:blank","title":"Service Unavailable","status":503,\
            "detail":"The server is too busy, or the request has run out of time. Try again later."}""";
    private static final byte[] PROBLEM_BYTES = PROBLEM.getBytes(US_ASCII);

    private Refusals() {}

    static void answer(HttpServletRequest request, HttpServletResponse response, CorsHeaders cors) {
        response.resetBuffer();
        if (request.getProtocol().startsWith("HTTP/1")) {
            response.setHeader(HttpHeaders.CONNECTION, "close"); // Idle connections count against the server's limit.
        }
        if (cors.addTo(request, response)) {
            if (CorsUtils.isPreFlightRequest(request)) {
                return; // That was its whole answer. After a 503 here, a script would learn nothing at all.
            }
            response.addHeader(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS, HttpHeaders.RETRY_AFTER);
        }
        if (response.isCommitted()) {
            return; // The application forbids the origin, and has said so.
        }
        response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
        response.setHeader(
                HttpHeaders.CACHE_CONTROL, "no-store"); // The handler may have said how long its answer lasts.
        response.setIntHeader(
                HttpHeaders.RETRY_AFTER, 1 + ThreadLocalRandom.current().nextInt(LATEST_RETRY_SECONDS));
        response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        if (response.containsHeader(HttpHeaders.CONTENT_LENGTH)) {
            response.setContentLength(-1); // With the right one, Jetty would send the response before the tarpit.
        }
        try {
            writeProblem(response);
        } catch (IOException gone) {
            log.debug("The client of a refused request has left", gone);
        }
    }

    private static void writeProblem(HttpServletResponse response) throws IOException {
        try {
            response.getOutputStream().write(PROBLEM_BYTES);
        } catch (IllegalStateException handlerTookTheWriter) {
            response.getWriter().write(PROBLEM);
        }
    }
}
