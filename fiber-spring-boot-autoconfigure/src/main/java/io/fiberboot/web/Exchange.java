package io.fiberboot.web;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.aop.PriorityMethod;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.carrier.RuntimeManager;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Headroom;
import io.fiberboot.internal.gate.Permit;
import io.fiberboot.scheduler.ScheduleGroup;
import io.micrometer.common.KeyValue;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.web.filter.ServerHttpObservationFilter;

/**
 * One request: its route, priority and tenant, and the place and the permit that it holds. Whenever more becomes known
 * about it, it waits for its turn again. Each such step throws a {@link FiberRejectedException} to refuse it.
 *
 * <p>The server hands a request from thread to thread in order, so the fields need no lock.
 */
final class Exchange {
    private static final String ATTRIBUTE = Exchange.class.getName();
    private static final String RETRY_AFTER_SECONDS = "1";

    private final Requests requests;
    private final Waits waits;
    private Route route;
    private CallAttributes attributes = CallAttributes.DEFAULT;
    private @Nullable Permit permit;

    private boolean goesFirst;
    private @Nullable FiberRejectedException lateRefusal;

    private Exchange(Requests requests, Route route) {
        this.requests = requests;
        this.waits = new Waits(requests.manager);
        this.route = route;
    }

    static Exchange open(HttpServletRequest request, Requests requests) {
        Exchange exchange = new Exchange(requests, requests.expectedRoute(request));
        request.setAttribute(ATTRIBUTE, exchange);
        return exchange;
    }

    static @Nullable Exchange of(ServletRequest request) {
        return (Exchange) request.getAttribute(ATTRIBUTE);
    }

    // The steps, in their order.

    /** Before the other filters. */
    void begin() {
        endProbe();
        goesFirst = route == Route.PROBE && requests.probes.tryBegin();
        if (route == Route.PROBE) {
            queue(goesFirst ? route.priority() : 0, null, !goesFirst);
        } else {
            queue(route.priority(), null, !hasClassifier() && !route.needsArguments());
        }
    }

    private void endProbe() {
        if (goesFirst) {
            goesFirst = false;
            requests.probes.end();
        }
    }

    /** After them, when the user is known. */
    void authenticated(HttpServletRequest request) {
        if (hasClassifier()) {
            RequestClass chosen = requireNonNull(
                    requireNonNull(requests.classifier).classify(request, new RequestClass(route.priority(), null)),
                    "The FiberRequestClassifier returned null");
            queue(chosen.priority(), chosen.tenant(), !route.needsArguments());
        }
        if (!route.needsArguments()) {
            takePermit();
        }
    }

    /** When Spring MVC has chosen the handler. Returns true if that has a priority. */
    boolean mapped(HttpServletRequest request, Object handler) {
        Route actual = requests.actualRoute(request, handler);
        if (!actual.equals(route)) {
            returnPermit();
            route = actual;
            begin();
            authenticated(request);
        }
        return route.handler() != null;
    }

    PriorityMethod handler() {
        return requireNonNull(route.handler());
    }

    /** When the handler's arguments have decided. */
    void settle(int priority, @Nullable String tenant) {
        try {
            returnPermit();
            queue(priority, tenant, true);
            takePermit();
        } catch (FiberRejectedException refusal) {
            lateRefusal = refusal;
            throw refusal;
        }
    }

    /** Returns what {@link #settle} has thrown through the handler's proxy, if anything. */
    @Nullable
    FiberRejectedException lateRefusal() {
        return lateRefusal;
    }

    /** On each further thread that works on the request. */
    void resume() {
        Caller.rename(fiberName());
        Caller.requeueWith(attributes, false);
        if (permit != null) {
            permit.enterThread();
        }
    }

    /** When a thread has done its part. */
    void leaveThread() {
        if (permit != null) {
            permit.leaveThread();
        }
    }

    /** When the first dispatch returns. */
    void report(HttpServletRequest request) {
        requests.listeners.forEach(listener -> listener.waited(route.name(), attributes.priority(), waits.nanos()));
        ServerHttpObservationFilter.findObservationContext(request)
                .ifPresent(observed -> observed.addHighCardinalityKeyValue(KeyValue.of("fiber.route", route.name()))
                        .addHighCardinalityKeyValue(KeyValue.of("fiber.priority", Integer.toString(attributes.priority())))
                        .addHighCardinalityKeyValue(KeyValue.of(
                                "fiber.wait.ms", Double.toString(TimeUnit.NANOSECONDS.toMicros(waits.nanos()) / 1e3))));
        if (goesFirst) {
            attributes = attributes.withPriority(0);
        }
        endProbe();
    }

    /** Tells whether an asynchronous request stays limited. Streams of events must not use up the others' places. */
    boolean isLimitedWhileAsynchronous() {
        return attributes.priority() < 0 || permit != null;
    }

    void end() {
        requests.limit.leave(this);
        if (permit != null) {
            permit.release();
        }
    }

    /** Not {@code sendError}: an error page costs time, and may turn the status into a demand to log in. */
    void refuse(HttpServletRequest request, HttpServletResponse response, FiberRejectedException refusal) {
        response.resetBuffer();
        response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
        response.setHeader(HttpHeaders.RETRY_AFTER, RETRY_AFTER_SECONDS);
        response.setContentLength(0);
        if (request.getProtocol().startsWith("HTTP/1")) {
            response.setHeader(HttpHeaders.CONNECTION, "close"); // Idle connections count against the server's limit.
        }
        requests.listeners.forEach(listener -> listener.refused(route.name(), refusal.reason()));
    }

    // Waiting.

    private boolean hasClassifier() {
        return requests.classifier != null && route != Route.PROBE;
    }

    /**
     * Takes a place and waits for a turn.
     *
     * @param settled whether this is the last word. Until then the request goes before its equals that have had theirs.
     */
    private void queue(int priority, @Nullable String tenantName, boolean settled) {
        attributes = attributes
                .withPriority(goesFirst ? priority : Math.min(priority, Route.PROBE.priority() - 1))
                .withTenant(RuntimeManager.of(requests.manager).weights().tenant(tenantName));
        Caller.rename(fiberName());
        if (ThisFiber.isCancelled()
                || !requests.limit.tryEnter(this, new Headroom.Member(attributes.priority(), attributes.party()), settled)) {
            throw new FiberRejectedException(
                    Reason.CAPACITY,
                    "There is no room for a request of " + route.name() + " at priority " + priority + ".");
        }
        waits.forTurn(route, attributes, settled);
        waits.requireTimeLeft(route);
    }

    private void takePermit() {
        ScheduleGroup group = route.group();
        if (group != null) {
            permit = waits.forPermit(route, group, fiberName());
            waits.requireTimeLeft(route);
        }
    }

    private void returnPermit() {
        if (permit != null) {
            permit.close();
            permit = null;
        }
    }

    private String fiberName() {
        return "web:" + route.name();
    }
}
