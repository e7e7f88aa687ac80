package io.fiberboot.internal.http;

import io.fiberboot.http.FiberHttp;
import java.util.concurrent.Callable;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.io.ConnectionEndpoint;
import org.apache.hc.client5.http.io.LeaseRequest;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;

/** A real pool with a gate. Its connections are leased and never connected. */
final class Pool {
    static final Timeout NEVER = Timeout.ofMinutes(10);

    final PoolingHttpClientConnectionManager manager = FiberHttp.prioritize(new PoolingHttpClientConnectionManager());

    Pool(int perHost, int total) {
        resize(perHost, total);
    }

    void resize(int perHost, int total) {
        manager.setDefaultMaxPerRoute(perHost);
        manager.setMaxTotal(total);
    }

    static HttpRoute route(int port) {
        return new HttpRoute(new HttpHost("localhost", port));
    }

    LeaseRequest lease(int port) {
        return manager.lease("test", route(port), NEVER, null);
    }

    void release(ConnectionEndpoint connection) {
        manager.release(connection, null, TimeValue.ZERO_MILLISECONDS);
    }

    Callable<Object> with(int port, Callable<?> body) {
        return () -> {
            ConnectionEndpoint connection = lease(port).get(NEVER);
            try {
                return body.call();
            } finally {
                release(connection);
            }
        };
    }

    int waiting() {
        return manager.getTotalStats().getPending();
    }

    int leased() {
        return manager.getTotalStats().getLeased();
    }
}
