package io.fiberboot.internal.web;

import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletRequest;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Hears that an asynchronous response is over. The Servlet API promises {@code onComplete}, but when the client has left
 * or the handler has thrown, a server may call only {@code onError}, or neither. So {@link TomcatEnd} and
 * {@link JettyEnd} report it too.
 */
final class ResponseEnd implements AsyncListener {
    static final String ATTRIBUTE = ResponseEnd.class.getName();

    private final AtomicReference<@Nullable Runnable> action = new AtomicReference<>();
    private volatile boolean isOver;

    /** On Jetty a request has one already, as a write may fail before any filter has seen it. */
    static ResponseEnd open(ServletRequest request) {
        ResponseEnd end = of(request);
        if (end == null) {
            end = new ResponseEnd();
            request.setAttribute(ATTRIBUTE, end);
        }
        return end;
    }

    static @Nullable ResponseEnd of(ServletRequest request) {
        return (ResponseEnd) request.getAttribute(ATTRIBUTE);
    }

    /** Runs the action when the response is over, or now if it is. A server forgets its listeners at each dispatch. */
    void whenReached(ServletRequest request, Runnable next) {
        action.set(next);
        request.getAsyncContext().addListener(this);
        if (isOver) {
            reached();
        }
    }

    void reached() {
        isOver = true;
        Runnable due = action.getAndSet(null);
        if (due != null) {
            due.run();
        }
    }

    @Override
    public void onComplete(AsyncEvent event) {
        reached();
    }

    @Override
    public void onError(AsyncEvent event) {
        reached();
    }

    /** A listener may still answer, and then the response goes on. */
    @Override
    public void onTimeout(AsyncEvent event) {}

    @Override
    public void onStartAsync(AsyncEvent event) {}
}
