package io.fiberboot.internal.http;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatusCode;

/**
 * One request of a call that may be redirected.
 *
 * @param origin where the call went first
 * @param redirects how many have led here
 * @param isAtOrigin false from the first hop to another origin on, as that could choose where credentials are used
 */
record Hop(URI origin, URI uri, HttpMethod method, boolean hasBody, int redirects, boolean isAtOrigin, Style style) {
    /** How the client would follow redirects by itself. */
    enum Style {
        NONE,
        /** A POST becomes a GET after a 301 or a 302. */
        BROWSER,
        /** Only a 303 changes the method, as in Reactor Netty. */
        STRICT
    }

    /** As in a browser. */
    private static final int MOST_REDIRECTS = 20;

    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
    private static final Set<String> CREDENTIALS = Set.of("authorization", "proxy-authorization", "cookie");
    private static final Set<String> OF_ORIGIN = Set.of("host", "origin", "referer");

    Hop(URI uri, HttpMethod method, Style style) {
        this(uri, uri, method, true, 0, true, style);
    }

    /** Returns the request that a response asks for, or null if the caller is to get that response. */
    @Nullable
    Hop next(HttpStatusCode status, HttpHeaders response) {
        int code = status.value();
        URI target = REDIRECTS.contains(code) ? resolve(response.getFirst(HttpHeaders.LOCATION)) : null;
        if (target == null || style == Style.NONE || redirects == MOST_REDIRECTS) {
            return null;
        }
        boolean becomesGet = code == 303
                ? !method.equals(HttpMethod.HEAD)
                : code < 303 && style == Style.BROWSER && method.equals(HttpMethod.POST);
        return new Hop(
                origin,
                target,
                becomesGet ? HttpMethod.GET : method,
                hasBody && !becomesGet,
                redirects + 1,
                isAtOrigin && isOfOrigin(target),
                style);
    }

    /** Returns null for a location that is malformed, or would take a call from HTTPS to HTTP. */
    private @Nullable URI resolve(@Nullable String location) {
        if (location == null) {
            return null;
        }
        try {
            // The JDK would drop the last segment of the path before a bare query.
            URI target = uri.resolve(new URI(location.startsWith("?") ? uri.getRawPath() + location : location));
            String scheme = target.getScheme();
            return "https".equalsIgnoreCase(scheme) || uri.getScheme().equalsIgnoreCase(scheme) ? target : null;
        } catch (URISyntaxException _) {
            return null;
        }
    }

    private boolean isOfOrigin(URI target) {
        return target.getScheme().equalsIgnoreCase(origin.getScheme())
                && Peers.hostOf(target).equalsIgnoreCase(Peers.hostOf(origin))
                && portOf(target) == portOf(origin);
    }

    private static int portOf(URI uri) {
        int usual = "https".equalsIgnoreCase(uri.getScheme()) ? 443 : 80;
        return uri.getPort() < 0 ? usual : uri.getPort();
    }

    /** Copies those of the call's headers that this request may have. */
    void copyHeaders(HttpHeaders call, HttpHeaders request, Peers peers) {
        call.forEach((name, values) -> {
            if (redirects == 0 || keeps(name.toLowerCase(Locale.ROOT), peers)) {
                request.addAll(name, values);
            }
        });
        if (!isAtOrigin && style == Style.STRICT) {
            CREDENTIALS.forEach(name -> request.put(name, List.of())); // This replaces the client's own defaults.
        }
    }

    private boolean keeps(String header, Peers peers) {
        if (PeerHeaders.isOurs(header)) {
            return peers.mayHearOf(Peers.hostOf(origin), Peers.hostOf(uri));
        }
        if (header.startsWith("content-") || header.equals("transfer-encoding")) {
            return hasBody;
        }
        return isAtOrigin || !(CREDENTIALS.contains(header) || OF_ORIGIN.contains(header));
    }
}
