package io.fiberboot.internal.http;

import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The hosts that are told a call's priority and deadline. */
public record Peers(List<HostPattern> patterns) {
    static final Peers NONE = new Peers(List.of());

    boolean isEmpty() {
        return patterns.isEmpty();
    }

    boolean contains(URI uri) {
        return !isEmpty() && contains(hostOf(uri));
    }

    boolean contains(String host) {
        return patternOf(host) != null;
    }

    /** Returns the first pattern that matches the host, or null. */
    @Nullable
    HostPattern patternOf(String host) {
        String normalized = HostPattern.normalize(host);
        for (HostPattern pattern : patterns) {
            if (pattern.matches(normalized)) {
                return pattern;
            }
        }
        return null;
    }

    /** Tells whether a call that was redirected from a peer may still have its headers. A balancer may have renamed that peer. */
    boolean mayHearOf(String firstHost, String host) {
        return host.equalsIgnoreCase(firstHost) || contains(host);
    }

    /** A URI has no host if the name has an underscore, as that of a container may. */
    static String hostOf(URI uri) {
        if (uri.getHost() != null) {
            return uri.getHost();
        }
        return uri.getRawAuthority() == null ? "" : HostPattern.hostIn(uri.getRawAuthority());
    }
}
