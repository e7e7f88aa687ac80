package io.fiberboot.internal.http;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import feign.Capability;
import feign.Client;
import feign.Request;
import feign.Response;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URI;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatusCode;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Gives OpenFeign's calls to peers the {@link PeerHeaders}, and follows their redirects in the client's place. */
@Order(Ordered.HIGHEST_PRECEDENCE) // Another capability would hide a load balancer.
public final class FeignHeaders implements Capability {
    private final Peers peers;

    /** Creates the capability. */
    public FeignHeaders(Peers peers) {
        this.peers = peers;
    }

    @Override
    public Client enrich(Client client) {
        return peers.isEmpty()
                ? client
                : (request, options) -> peers.contains(HostPattern.hostIn(request.url()))
                        ? call(client, request, options)
                        : client.execute(request, options);
    }

    private Response call(Client client, Request request, Request.Options options) throws IOException {
        Request.Options direct = new Request.Options(
                options.connectTimeoutMillis(), MILLISECONDS, options.readTimeoutMillis(), MILLISECONDS, false);
        HttpHeaders headers = toSpring(request.headers());
        PeerHeaders.write(headers::set);
        Response response = client.execute(copy(request, request.httpMethod(), request.url(), headers, true), direct);
        if (!options.isFollowRedirects() || response.status() / 100 != 3) {
            return response;
        }
        // A load balancer has put an address in the place of the peer's name.
        Hop hop = new Hop(
                URI.create(response.request().url()),
                HttpMethod.valueOf(request.httpMethod().name()),
                Hop.Style.BROWSER);
        while ((hop = hop.next(HttpStatusCode.valueOf(response.status()), toSpring(response.headers()))) != null) {
            response.close();
            HttpHeaders kept = new HttpHeaders();
            PeerHeaders.writeTimeLeft(headers::set);
            hop.copyHeaders(headers, kept, peers);
            Request.HttpMethod method = Request.HttpMethod.valueOf(hop.method().name());
            response = unbalanced(client)
                    .execute(copy(request, method, hop.uri().toString(), kept, hop.hasBody()), direct);
        }
        return response;
    }

    /** Spring Cloud's load balancers would take a redirect's host for the name of a service. */
    private static Client unbalanced(Client client) {
        Method delegate = ClassUtils.getMethodIfAvailable(client.getClass(), "getDelegate");
        return delegate != null && delegate.getDeclaringClass().getName().startsWith("org.springframework.cloud.")
                ? (Client) requireNonNull(ReflectionUtils.invokeMethod(delegate, client))
                : client;
    }

    private static HttpHeaders toSpring(Map<String, Collection<String>> headers) {
        HttpHeaders copy = new HttpHeaders();
        headers.forEach((name, values) -> values.forEach(value -> copy.add(name, value)));
        return copy;
    }

    private static Request copy(
            Request call, Request.HttpMethod method, String url, HttpHeaders headers, boolean hasBody) {
        Map<String, Collection<String>> values = new LinkedHashMap<>();
        headers.forEach(values::put);
        return Request.create(
                method, url, values, hasBody ? call.body() : null, call.charset(), call.requestTemplate());
    }
}
