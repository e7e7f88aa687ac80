package io.fiberboot.internal.web;

import io.fiberboot.fiber.FiberRejectedException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.DeferredResultProcessingInterceptor;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.ModelAndView;

/** Sees that a handler runs under its own route, however the path that led to it was spelt. */
public final class RouteInterceptor implements HandlerInterceptor, HandlerExceptionResolver, Ordered {
    /** Creates the interceptor, which serves any number of servers. */
    public RouteInterceptor() {}

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        Exchange exchange = Exchange.of(request);
        if (exchange == null) {
            return true;
        }
        try {
            exchange.mapped(request, handler);
            HandlerScope.enter(exchange);
        } catch (FiberRejectedException refusal) {
            // Thrown on, it might meet an application's handler for all exceptions.
            exchange.refuse(request, response, refusal);
            return false;
        }
        WebAsyncUtils.getAsyncManager(request)
                .registerCallableInterceptor(RouteInterceptor.class, new CallableScope(exchange));
        if (exchange.watch.mayCancel()) {
            WebAsyncUtils.getAsyncManager(request)
                    .registerDeferredResultInterceptor(
                            RouteInterceptor.class, new DeferredResultProcessingInterceptor() {
                                @Override
                                public <T> void preProcess(NativeWebRequest ignored, DeferredResult<T> result) {
                                    exchange.watch.deferred(result::setErrorResult);
                                }
                            });
        }
        return true;
    }

    /** Answers a refusal or a cancellation that has come through the handler, before the application's own resolvers can. */
    @Override
    public @Nullable ModelAndView resolveException(
            HttpServletRequest request, HttpServletResponse response, @Nullable Object handler, Exception failure) {
        if (BadRequests.answer(failure, response)) {
            return new ModelAndView();
        }
        Exchange exchange = Exchange.of(request);
        if (exchange == null) {
            return null;
        }
        FiberRejectedException refusal =
                failure == exchange.lateRefusal() ? exchange.lateRefusal() : exchange.watch.refusalBehind(failure);
        if (refusal == null) {
            return null;
        }
        exchange.refuse(request, response, refusal);
        return new ModelAndView();
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
