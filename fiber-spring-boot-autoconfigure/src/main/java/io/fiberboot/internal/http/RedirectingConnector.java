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
record RedirectingConnector(ClientHttpConnector client, Supplier<ClientHttpConnector> direct, Peers peers)
        implements ClientHttpConnector {

    @Override
    public Mono<ClientHttpResponse> connect(
            HttpMethod method, URI uri, Function<? super ClientHttpRequest, Mono<Void>> writer) {
        return peers.contains(uri) ? follow(new Hop(uri, method), writer) : client.connect(method, uri, writer);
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
            return request;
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
        return hop.hasBody() ? request : new WithoutBody(request);
    }

    private static final class WithoutBody extends ClientHttpRequestDecorator {
        WithoutBody(ClientHttpRequest request) {
            super(request);
        }

        @Override
        public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
            return setComplete();
        }

        @Override
        public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
            return setComplete();
        }
    }
}
