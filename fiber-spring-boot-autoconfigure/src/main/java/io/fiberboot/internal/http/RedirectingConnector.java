package io.fiberboot.internal.http;

import java.net.URI;
import java.util.function.Function;
import java.util.function.Supplier;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpRequestDecorator;
import org.springframework.http.client.reactive.ClientHttpResponse;
import reactor.core.publisher.Mono;

/**
 * Follows the redirects of a {@code WebClient}'s calls to peers, and leaves all others to the client.
 *
 * @param direct gives a twin of the client that follows none
 */
record RedirectingConnector(
        ClientHttpConnector client, Supplier<ClientHttpConnector> direct, Hop.Style style, Peers peers)
        implements ClientHttpConnector {

    @Override
    public Mono<ClientHttpResponse> connect(
            HttpMethod method, URI uri, Function<? super ClientHttpRequest, Mono<Void>> writer) {
        // The URI does not tell, as a load balancer may have put an address in the place of the peer's name.
        return Mono.deferContextual(
                context -> context.hasKey(Peers.class) && Redirects.of(direct.get()) != Redirects.COPIED
                        ? follow(new Hop(uri, method, style), writer)
                        : client.connect(method, uri, writer));
    }

    private Mono<ClientHttpResponse> follow(Hop hop, Function<? super ClientHttpRequest, Mono<Void>> writer) {
        return direct.get()
                .connect(hop.method(), hop.uri(), request -> writer.apply(adapt(request, hop)))
                .flatMap(response -> {
                    Hop next = hop.next(response.getStatusCode(), response.getHeaders());
                    return next == null
                            ? Mono.just(response)
                            : response.getBody()
                                    .doOnNext(DataBufferUtils::release)
                                    .then(follow(next, writer));
                });
    }

    private ClientHttpRequest adapt(ClientHttpRequest request, Hop hop) {
        if (hop.redirects() == 0) {
            return new HopRequest(request, true);
        }
        request.beforeCommit(() -> Mono.fromRunnable(() -> {
            HttpHeaders written = new HttpHeaders();
            request.getHeaders().forEach(written::addAll);
            request.getHeaders().clear();
            hop.copyHeaders(written, request.getHeaders(), peers);
            if (!hop.isAtOrigin()) {
                request.getCookies().clear();
            }
        }));
        return new HopRequest(request, hop.hasBody());
    }

    private static final class HopRequest extends ClientHttpRequestDecorator implements Redirects.Supervised {
        private final boolean hasBody;

        HopRequest(ClientHttpRequest request, boolean hasBody) {
            super(request);
            this.hasBody = hasBody;
        }

        @Override
        public Object unredirected() {
            return getDelegate();
        }

        @Override
        public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
            if (hasBody) {
                return super.writeWith(body);
            }
            // A single value has been encoded by now, perhaps into a pooled buffer.
            return body instanceof Mono<? extends DataBuffer> value
                    ? value.doOnNext(DataBufferUtils::release).then(Mono.defer(this::setComplete))
                    : setComplete();
        }

        @Override
        public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
            return hasBody ? super.writeAndFlushWith(body) : setComplete();
        }
    }
}
