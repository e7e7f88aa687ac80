package io.fiberboot.internal.web;

import io.fiberboot.internal.support.Causes;
import io.fiberboot.internal.support.InvalidNameException;
import jakarta.servlet.http.HttpServletResponse;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Answers a request that names no valid priority or tenant. Any client can send one, so it costs no error in the log. */
final class BadRequests {
    private static final Log log = LogFactory.getLog(BadRequests.class);

    private BadRequests() {}

    /** Returns false if the failure is of another kind, or it is too late for a status. */
    static boolean answer(Throwable failure, HttpServletResponse response) {
        InvalidNameException invalid =
                Causes.of(failure, InvalidNameException.class).findFirst().orElse(null);
        if (invalid == null || response.isCommitted()) {
            return false;
        }
        log.debug("A request was answered with 400. " + invalid.getMessage());
        response.resetBuffer();
        response.setStatus(HttpServletResponse.SC_BAD_REQUEST);
        response.setContentLength(0);
        return true;
    }
}
