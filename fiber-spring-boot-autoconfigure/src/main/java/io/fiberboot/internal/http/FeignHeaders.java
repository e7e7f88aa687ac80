package io.fiberboot.internal.http;

import feign.RequestInterceptor;
import feign.RequestTemplate;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Gives OpenFeign's calls to peers the {@link PeerHeaders}. */
public final class FeignHeaders implements RequestInterceptor {
    private final Peers peers;

    /** Creates the interceptor. */
    public FeignHeaders(Peers peers) {
        this.peers = peers;
    }

    @Override
    public void apply(RequestTemplate request) {
        if (!peers.isEmpty() && peers.contains(HostPattern.hostIn(urlOf(request)))) {
            try {
                // A retry comes here again with the same template.
                PeerHeaders.write((name, value) -> request.removeHeader(name).header(name, value));
            } catch (IOException late) {
                throw new UncheckedIOException(late);
            }
        }
    }

    /** A method's {@code URI} argument replaces the client's target. */
    private static String urlOf(RequestTemplate request) {
        return request.url().startsWith("http") || request.feignTarget() == null
                ? request.url()
                : request.feignTarget().url();
    }
}
