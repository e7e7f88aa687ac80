package io.fiberboot.internal.http;

import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.StreamingHttpOutputMessage;
import org.springframework.http.client.AbstractClientHttpRequest;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.JettyClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.util.FastByteArrayOutputStream;

/**
 * Follows the redirects of the calls that have {@link PeerHeaders}, and leaves all others to the client.
 *
 * @param direct gives a twin of the client that follows none
 */
record RedirectingRequestFactory(
        ClientHttpRequestFactory client, Supplier<ClientHttpRequestFactory> direct, Hop.Style style, Peers peers)
        implements ClientHttpRequestFactory, Redirects.Supervised {

    @Override
    public Object unredirected() {
        return direct.get();
    }

    @Override
    public ClientHttpRequest createRequest(URI uri, HttpMethod method) {
        return new Call(new Hop(uri, method, style));
    }

    private final class Call extends AbstractClientHttpRequest
            implements StreamingHttpOutputMessage, Redirects.Supervised {
        private final Hop first;
        private @Nullable Body streamed;
        private @Nullable FastByteArrayOutputStream written;

        Call(Hop first) {
            this.first = first;
        }

        @Override
        public Object unredirected() {
            return direct.get();
        }

        @Override
        public HttpMethod getMethod() {
            return first.method();
        }

        @Override
        public URI getURI() {
            return first.uri();
        }

        @Override
        public void setBody(Body body) {
            streamed = body;
        }

        @Override
        protected OutputStream getBodyInternal(HttpHeaders headers) {
            if (written == null) {
                written = new FastByteArrayOutputStream();
            }
            return written;
        }

        @Override
        protected ClientHttpResponse executeInternal(HttpHeaders headers) throws IOException {
            boolean mayFollow =
                    getMethod().equals(HttpMethod.GET) || !(client instanceof SimpleClientHttpRequestFactory);
            if (!mayFollow || headers.getFirst(PeerHeaders.PRIORITY) == null) {
                return send(client, first, headers);
            }
            for (Hop hop = first; ; ) {
                ClientHttpResponse response = send(direct.get(), hop, headers);
                Hop next;
                try {
                    next = hop.next(response.getStatusCode(), response.getHeaders());
                } catch (IOException | RuntimeException failure) {
                    response.close();
                    throw failure;
                }
                if (next == null || (next.hasBody() && !mayRepeatBody())) {
                    return response;
                }
                response.close();
                hop = next;
            }
        }

        /** Jetty hands the caller the redirect. The other clients write a body again, whatever is left of it. */
        private boolean mayRepeatBody() {
            return streamed == null || streamed.repeatable() || !(client instanceof JettyClientHttpRequestFactory);
        }

        private ClientHttpResponse send(ClientHttpRequestFactory factory, Hop hop, HttpHeaders headers)
                throws IOException {
            ClientHttpRequest request = factory.createRequest(hop.uri(), hop.method());
            request.getAttributes().putAll(getAttributes());
            hop.copyHeaders(headers, request.getHeaders(), peers);
            if (request.getHeaders().getFirst(PeerHeaders.EXPECT_WITHIN) != null) {
                PeerHeaders.writeTimeLeft(request.getHeaders()::set); // An interceptor may have taken some of it.
            }
            if (hop.hasBody()) {
                writeBody(request);
            }
            return request.execute();
        }

        private void writeBody(ClientHttpRequest request) throws IOException {
            if (written != null) {
                written.writeTo(request.getBody());
            } else if (streamed != null && request instanceof StreamingHttpOutputMessage streaming) {
                streaming.setBody(streamed);
            } else if (streamed != null) {
                streamed.writeTo(request.getBody());
            }
        }
    }
}
