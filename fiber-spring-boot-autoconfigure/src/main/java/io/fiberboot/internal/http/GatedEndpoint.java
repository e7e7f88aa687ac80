package io.fiberboot.internal.http;

import java.io.IOException;
import org.apache.hc.client5.http.EndpointInfo;
import org.apache.hc.client5.http.impl.ConnPoolSupport;
import org.apache.hc.client5.http.io.ConnectionEndpoint;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.EndpointDetails;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.util.Identifiable;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/** A connection of the pool, which corrects the headers of each request and whose permits go back when it does. */
final class GatedEndpoint extends ConnectionEndpoint implements Identifiable {
    final ConnectionEndpoint target;
    final Runnable released;
    private final Peers peers;

    /** Counts the connection's bytes. It is null until a response has begun. */
    volatile @Nullable EndpointDetails response;

    GatedEndpoint(ConnectionEndpoint target, Peers peers, Runnable released) {
        this.peers = peers;
        this.released = released;
        this.target = target;
    }

    @Override
    public ClassicHttpResponse execute(
            String id, ClassicHttpRequest request, RequestExecutor executor, HttpContext context)
            throws IOException, HttpException {
        response = null;
        ApacheHeaders.correct(request, context, peers);
        ClassicHttpResponse begun = target.execute(id, request, executor, context);
        response = HttpCoreContext.castOrCreate(context).getEndpointDetails();
        return begun;
    }

    @Override
    @Deprecated
    @SuppressWarnings("InlineMeSuggester")
    public ClassicHttpResponse execute(
            String id, ClassicHttpRequest request, HttpRequestExecutor executor, HttpContext context)
            throws IOException, HttpException {
        return execute(id, request, (RequestExecutor) executor::execute, context);
    }

    @Override
    public boolean isConnected() {
        return target.isConnected();
    }

    @Override
    public void setSocketTimeout(Timeout timeout) {
        target.setSocketTimeout(timeout);
    }

    @Override
    public EndpointInfo getInfo() {
        return target.getInfo();
    }

    @Override
    public String getId() {
        return ConnPoolSupport.getId(target);
    }

    @Override
    public void close(CloseMode mode) {
        target.close(mode);
    }

    @Override
    public void close() throws IOException {
        target.close();
    }
}
