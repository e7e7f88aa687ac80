package io.fiberboot.internal.web;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/**
 * A request in a group. What it gives to {@link AsyncContext#start} works under its permit, and would otherwise wait
 * for that very permit in a call of the same group.
 */
final class GroupedRequest extends HttpServletRequestWrapper {
    private final Exchange exchange;

    /** Applications keep contexts in collections, so one keeps its proxy, which its listeners are shown too. */
    private @Nullable AsyncContext proxy;

    private @Nullable AsyncContext proxied;

    GroupedRequest(HttpServletRequest request, Exchange exchange) {
        super(request);
        this.exchange = exchange;
    }

    @Override
    public AsyncContext startAsync() {
        return proxyOf(super.startAsync());
    }

    @Override
    public AsyncContext startAsync(ServletRequest request, ServletResponse response) {
        return proxyOf(super.startAsync(request, response));
    }

    @Override
    public AsyncContext getAsyncContext() {
        return proxyOf(super.getAsyncContext());
    }

    private synchronized AsyncContext proxyOf(AsyncContext context) {
        if (proxy == null || context != proxied) {
            proxied = context;
            proxy = proxy(AsyncContext.class, context);
        }
        return proxy;
    }

    private <T> T proxy(Class<T> type, T target) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (self, method, arguments) ->
                        method.getName().equals("equals") ? self == arguments[0] : call(method, target, arguments)));
    }

    private @Nullable Object call(Method method, Object target, Object @Nullable [] arguments) throws Throwable {
        if (arguments != null) {
            arguments[0] = switch (method.getName()) {
                case "start" -> new CallableScope(exchange).around((Runnable) arguments[0]);
                case "addListener" -> proxy(AsyncListener.class, (AsyncListener) arguments[0]);
                default -> arguments[0] instanceof AsyncEvent event ? withProxy(event) : arguments[0];
            };
        }
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException failed) {
            throw failed.getTargetException();
        }
    }

    private AsyncEvent withProxy(AsyncEvent event) {
        return new AsyncEvent(
                proxyOf(event.getAsyncContext()),
                event.getSuppliedRequest(),
                event.getSuppliedResponse(),
                event.getThrowable());
    }
}
