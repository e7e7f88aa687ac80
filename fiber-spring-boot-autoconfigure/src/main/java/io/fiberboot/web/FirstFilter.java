package io.fiberboot.web;

import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.support.Causes;
import io.fiberboot.internal.support.RequestThreads;
import io.fiberboot.internal.task.AttributeScope;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.core.Ordered;

/**
 * Opens and ends each request's {@link Exchange}, and turns a refusal into a 503. A fiber keeps the request's priority
 * afterwards, for the error page and the rest of the response, and until the next request on its connection.
 * Only a probe's does not.
 *
 * @hidden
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
        registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.ERROR);
        return registration;
    }

    @Override
    public void doFilter(ServletRequest anyRequest, ServletResponse anyResponse, FilterChain chain)
            throws IOException, ServletException {
        HttpServletRequest request = (HttpServletRequest) anyRequest;
        HttpServletResponse response = (HttpServletResponse) anyResponse;
        boolean isFirst = request.getDispatcherType() == DispatcherType.REQUEST;
        Exchange exchange = isFirst ? Exchange.open(request, requests.get()) : Exchange.of(request);
        if (exchange == null) {
            chain.doFilter(request, response); // The error page of a request that the server itself has refused.
            return;
        }
        HeadStart.reachedRequest();
        boolean entered = RequestThreads.enter();
        try (AttributeScope _ = Caller.saveIfPlainThread()) {
            if (isFirst) {
                exchange.begin();
            } else {
                exchange.resume();
            }
            chain.doFilter(request, response);
        } catch (ServletException | RuntimeException failure) {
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
            exchange.leaveThread();
            if (isFirst) {
                leave(exchange, request);
            }
        }
    }

    private static void leave(Exchange exchange, HttpServletRequest request) {
        HandlerScope.leave();
        if (request.isAsyncStarted() && exchange.isLimitedWhileAsynchronous()) {
            request.getAsyncContext().addListener(new EndOnCompletion(exchange));
        } else {
            exchange.end();
        }
        exchange.report(request);
    }

    private static void logUnlessOverload(FiberRejectedException refusal) {
        switch (refusal.reason()) {
            case DEADLOCK, ALGORITHM_FAILED -> log.error("A request was answered with 503", refusal);
            default -> log.debug("A request was answered with 503", refusal);
        }
    }

    /** The server reports the completion after an error or a timeout too. */
    private record EndOnCompletion(Exchange exchange) implements AsyncListener {
        @Override
        public void onComplete(AsyncEvent event) {
            exchange.end();
        }

        @Override
        public void onStartAsync(AsyncEvent event) {
            event.getAsyncContext().addListener(this);
        }

        @Override
        public void onTimeout(AsyncEvent event) {}

        @Override
        public void onError(AsyncEvent event) {}
    }
}
