package io.fiberboot.internal.web;

import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.support.Causes;
import io.fiberboot.internal.support.RequestThreads;
import io.fiberboot.internal.task.AttributeScope;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.EnumSet;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.core.Ordered;

/**
 * Opens and ends each request's {@link Exchange}, and turns a refusal into a 503. A fiber keeps the request's route and priority
 * afterwards, for the error page and the rest of the response, and until the next request on its connection.
 * Only a probe loses its priority.
 */
public final class FirstFilter implements Filter {
    private static final Log log = LogFactory.getLog(FirstFilter.class);

    private final Supplier<Requests> requests;

    private FirstFilter(Supplier<Requests> requests) {
        this.requests = requests;
    }

    /** Puts the filter directly behind Spring's observation, which then includes the waits and the refusals. */
    public static FilterRegistrationBean<FirstFilter> registration(Supplier<Requests> requests) {
        FilterRegistrationBean<FirstFilter> registration = new FilterRegistrationBean<>(new FirstFilter(requests));
        registration.setOrder(Ordered.HIGHEST_PRECEDENCE + 2);
        registration.setDispatcherTypes(EnumSet.allOf(DispatcherType.class));
        return registration;
    }

    @Override
    public void doFilter(ServletRequest anyRequest, ServletResponse anyResponse, FilterChain chain)
            throws IOException, ServletException {
        HttpServletRequest request = (HttpServletRequest) anyRequest;
        HttpServletResponse response = (HttpServletResponse) anyResponse;
        DispatcherType type = request.getDispatcherType();
        Exchange exchange = type == DispatcherType.REQUEST
                ? Exchange.open(request, response, requests.get())
                : Exchange.of(request);
        if (exchange == null) {
            chain.doFilter(request, response); // The error page of a request that the server itself has refused.
        } else if (type != DispatcherType.REQUEST && type != DispatcherType.INCLUDE && exchange.isDispatchingHere()) {
            chain.doFilter(request, response); // A forward goes on with the dispatch that it is part of.
        } else if (type == DispatcherType.INCLUDE || type == DispatcherType.FORWARD) {
            dispatchNested(exchange, request, response, chain);
        } else {
            dispatch(exchange, request, response, chain);
        }
    }

    /** An include, or a forward from a thread of the application's. The caller then has its own priority back. */
    private static void dispatchNested(
            Exchange outer, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        Exchange handling = HandlerScope.current();
        Exchange nested = outer.openNested(request);
        try (AttributeScope _ = Caller.push(Caller.attributes())) {
            try {
                chain.doFilter(request, response);
            } finally {
                HandlerScope.leave(handling);
                outer.closeNested(request, nested);
            }
        }
    }

    private static void dispatch(
            Exchange exchange, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        boolean isFirst = request.getDispatcherType() == DispatcherType.REQUEST;
        boolean entered = RequestThreads.enter();
        try (AttributeScope _ = Caller.saveIfPlainThread()) {
            if (isFirst) {
                exchange.begin();
            } else {
                exchange.resume();
            }
            Watch watch = exchange.watch;
            chain.doFilter(request, isFirst && watch.needsResponse() ? new WatchedResponse(response, watch) : response);
            FiberRejectedException cancelled = watch.unanswered();
            if (cancelled != null && !request.isAsyncStarted() && !response.isCommitted()) {
                exchange.refuse(request, response, cancelled);
            }
        } catch (IOException | ServletException | RuntimeException failure) {
            FiberRejectedException ended = exchange.watch.refusalBehind(failure);
            if (ended != null) {
                exchange.refuse(request, response, ended);
                return;
            }
            if (BadRequests.answer(failure, response)) {
                return;
            }
            FiberRejectedException refusal =
                    Causes.of(failure, FiberRejectedException.class).findFirst().orElse(null);
            if (refusal == null || response.isCommitted()) {
                throw failure;
            }
            logUnlessOverload(refusal);
            exchange.refuse(request, response, refusal);
        } finally {
            if (entered) {
                RequestThreads.leave();
            }
            HandlerScope.leave(null);
            exchange.endDispatch(request);
            if (isFirst) {
                exchange.report(request);
                exchange.paceRefusal(request, response);
            }
        }
    }

    private static void logUnlessOverload(FiberRejectedException refusal) {
        switch (refusal.reason()) {
            case DEADLOCK, ALGORITHM_FAILED -> log.error("A request was answered with 503", refusal);
            default -> log.debug("A request was answered with 503", refusal);
        }
    }
}
