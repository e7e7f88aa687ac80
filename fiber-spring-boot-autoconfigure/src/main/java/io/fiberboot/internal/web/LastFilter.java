package io.fiberboot.internal.web;

import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.internal.support.InvalidNameException;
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
import org.springframework.boot.web.servlet.FilterRegistrationBean;

/**
 * Has a request classified once its user is known. Only then does it queue for a group, where a stranger would otherwise
 * take up a place.
 */
public final class LastFilter implements Filter {

    private LastFilter() {}

    /** Puts the filter behind the others. */
    public static FilterRegistrationBean<LastFilter> registration() {
        FilterRegistrationBean<LastFilter> registration = new FilterRegistrationBean<>(new LastFilter());
        registration.setMatchAfter(true); // An order could not: a plain filter bean has the lowest already.
        registration.setDispatcherTypes(EnumSet.allOf(DispatcherType.class));
        return registration;
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        Exchange exchange = Exchange.of(request);
        if (exchange == null) {
            chain.doFilter(request, response);
        } else {
            doFilter(exchange, (HttpServletRequest) request, (HttpServletResponse) response, chain);
        }
    }

    private static void doFilter(
            Exchange exchange, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        try {
            exchange.filtered(request);
        } catch (FiberRejectedException refusal) {
            exchange.refuse(request, response, refusal);
            return;
        } catch (InvalidNameException invalid) {
            if (!BadRequests.answer(invalid, response)) {
                throw invalid;
            }
            return;
        }
        boolean isFirst = request.getDispatcherType() == DispatcherType.REQUEST;
        try {
            chain.doFilter(isFirst && exchange.isInGroup() ? new GroupedRequest(request, exchange) : request, response);
        } finally {
            if (isFirst) {
                exchange.watch.leaveWork();
                exchange.watch.workBegan(); // The handler has run, even if it needed no connection.
            }
        }
    }
}
