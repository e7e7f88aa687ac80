package io.fiberboot.internal.web;

import java.nio.ByteBuffer;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * Hears from Jetty itself that a response is over. When a write fails, Jetty tells only the writer, and keeps the
 * request until it times out, which may be never. When it aborts a response, it tells no {@code AsyncListener}.
 */
final class JettyEnd extends Handler.Wrapper {
    private final ServerExecutor executor;

    JettyEnd(ServerExecutor executor) {
        this.executor = executor;
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws Exception {
        executor.beforeRequest();
        ResponseEnd end = new ResponseEnd();
        request.setAttribute(ResponseEnd.ATTRIBUTE, end);
        return super.handle(request, new Watched(request, response, end), Callback.from(callback, end::reached));
    }

    private static final class Watched extends Response.Wrapper {
        private final ResponseEnd end;

        Watched(Request request, Response response, ResponseEnd end) {
            super(request, response);
            this.end = end;
        }

        @Override
        public void write(boolean last, ByteBuffer content, Callback callback) {
            super.write(last, content, new Callback.Nested(callback) {
                @Override
                public void failed(Throwable failure) {
                    end.reached();
                    super.failed(failure);
                }
            });
        }
    }
}
