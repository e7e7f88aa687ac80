package io.fiberboot.internal.http;

import java.io.IOException;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.client5.http.protocol.RedirectLocations;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.protocol.HttpContext;

/** Corrects the {@link PeerHeaders} as Apache HttpClient sends a request, which may be after a wait, a retry or a redirect. */
final class ApacheHeaders {
    private static final String FIRST_HOST = ApacheHeaders.class.getName() + ".firstHost";

    private ApacheHeaders() {}

    static void correct(HttpRequest request, HttpContext context, Peers peers) throws IOException {
        if (!request.containsHeader(PeerHeaders.PRIORITY) || request.getAuthority() == null) {
            return;
        }
        String host = request.getAuthority().getHostName();
        RedirectLocations redirects = HttpClientContext.castOrCreate(context).getRedirectLocations();
        if (redirects == null || redirects.size() == 0) {
            context.setAttribute(FIRST_HOST, host);
        } else if (!peers.mayHearOf(String.valueOf(context.getAttribute(FIRST_HOST)), host)) {
            request.removeHeaders(PeerHeaders.PRIORITY);
            request.removeHeaders(PeerHeaders.EXPECT_WITHIN);
        }
        if (request.containsHeader(PeerHeaders.EXPECT_WITHIN)) {
            PeerHeaders.writeTimeLeft(request::setHeader);
        }
    }
}
