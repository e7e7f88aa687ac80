package io.fiberboot.internal.web;

import io.fiberboot.internal.carrier.Caller;
import java.util.concurrent.Executor;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * Moves a request to a fiber that Jetty has begun on a thread of its pool, where nothing would order or cancel it. Jetty
 * does so when it has read the request already, as with one that comes right behind a TLS handshake.
 */
final class JettyHandOff extends Handler.Wrapper {
    private final Executor fibers;

    JettyHandOff(Executor fibers) {
        this.fibers = fibers;
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws Exception {
        if (Caller.fiber() != null) {
            return super.handle(request, response, callback);
        }
        fibers.execute(() -> {
            try {
                if (!super.handle(request, response, callback)) {
                    Response.writeError(request, response, callback, HttpStatus.NOT_FOUND_404);
                }
            } catch (Exception | Error failure) {
                Response.writeError(request, response, callback, failure);
            }
        });
        return true;
    }
}
