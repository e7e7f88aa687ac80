package io.fiberboot.internal.web;

import io.fiberboot.internal.carrier.Caller;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.catalina.AccessLog;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.apache.coyote.ActionCode;

/**
 * Hears from Tomcat itself that a response is over. If another thread's write fails just as a dispatch returns, Tomcat
 * drops the request and tells no {@code AsyncListener}. Over HTTP/1.1 it still logs the access, and over HTTP/2 not even
 * that, so the dispatch's fiber looks once more as it ends.
 */
final class TomcatEnd extends ValveBase implements AccessLog {
    private final ServerExecutor executor;

    TomcatEnd(ServerExecutor executor) {
        super(true);
        this.executor = executor;
    }

    @Override
    public void invoke(Request request, Response response) throws IOException, ServletException {
        executor.beforeRequest();
        if (request.getDispatcherType() == DispatcherType.REQUEST) {
            request.setAttribute(Client.ATTRIBUTE, new TomcatClient(request.getCoyoteRequest()));
        }
        try {
            getNext().invoke(request, response);
        } finally {
            ResponseEnd end = request.isAsync() ? ResponseEnd.of(request) : null;
            if (end != null) {
                var _ = Caller.onExit(() -> endIfBroken(request, end));
            }
        }
    }

    private static void endIfBroken(Request request, ResponseEnd end) {
        AtomicBoolean isUsable = new AtomicBoolean();
        request.getCoyoteRequest().action(ActionCode.IS_IO_ALLOWED, isUsable);
        if (!isUsable.get()) {
            end.reached();
        }
    }

    @Override
    public void log(Request request, Response response, long time) {
        ResponseEnd end = ResponseEnd.of(request);
        if (end != null) {
            end.reached();
        }
    }

    @Override
    public void setRequestAttributesEnabled(boolean enabled) {}

    @Override
    public boolean getRequestAttributesEnabled() {
        return false;
    }
}
