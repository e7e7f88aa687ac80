package io.fiberboot.internal.web;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.aop.PriorityMethod;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.carrier.RuntimeManager;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.support.RequestThreads;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.web.RequestClass;
import io.micrometer.common.KeyValue;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.web.filter.ServerHttpObservationFilter;

/**
 * One request: its route, priority and tenant, and its permit. Whenever more becomes known
 * about it, it waits for its turn again. Each such step throws a {@link FiberRejectedException} to refuse it.
 *
 * <p>The server hands a request from thread to thread in order, so the fields need no lock. Those that its
 * {@code Callable} or the end of its response may read meanwhile are volatile.
 */
final class Exchange {
    private static final String ATTRIBUTE = Exchange.class.getName();

    private final Requests requests;
    private final Waits waits;
    private final ResponseEnd responseEnd;
    private final CallerHeaders caller;
    final Watch watch;

    /** What the path alone says, without the handler's annotation. */
    private RouteSettings pathRoute;

    private volatile RouteSettings route;
    private volatile CallAttributes attributes = CallAttributes.DEFAULT;
    private volatile @Nullable RequestPermit permit;
    private volatile @Nullable Future<?> returned;

    private volatile @Nullable Thread dispatching;
    private boolean goesFirst;
    private boolean foundNoRoom;
    private @Nullable FiberRejectedException lateRefusal;

    private Exchange(
            Requests requests,
            RouteSettings pathRoute,
            RouteSettings route,
            ResponseEnd responseEnd,
            CallerHeaders caller,
            Watch watch) {
        this.requests = requests;
        this.watch = watch;
        this.waits = new Waits(requests.manager, watch);
        this.pathRoute = pathRoute;
        this.route = route;
        this.responseEnd = responseEnd;
        this.caller = caller;
        this.dispatching = Thread.currentThread();
    }

    static Exchange open(HttpServletRequest request, HttpServletResponse response, Requests requests) {
        CallerHeaders caller = CallerHeaders.of(request);
        Watch watch = new Watch(requests.watcher, request, response, caller.deadline());
        RouteSettings pathRoute = requests.routeOfServletPath(request);
        Exchange exchange = new Exchange(
                requests,
                pathRoute,
                requests.expectedRoute(request, pathRoute),
                ResponseEnd.open(request),
                caller,
                watch);
        request.setAttribute(ATTRIBUTE, exchange);
        watch.open();
        return exchange;
    }

    /** Opens an exchange for a dispatch that this one outlasts, such as an include. It starts with this one's route. */
    Exchange openNested(HttpServletRequest request) {
        Exchange nested = new Exchange(requests, pathRoute, route, responseEnd, caller, watch);
        watch.workBegan();
        nested.attributes = attributes;
        request.setAttribute(ATTRIBUTE, nested);
        return nested;
    }

    void closeNested(HttpServletRequest request, Exchange nested) {
        nested.returnPermit();
        nested.leavePlace();
        request.setAttribute(ATTRIBUTE, this);
        if (isDispatchingHere()) {
            Caller.rename(fiberName());
        }
    }

    boolean isDispatchingHere() {
        return dispatching == Thread.currentThread();
    }

    static @Nullable Exchange of(ServletRequest request) {
        return (Exchange) request.getAttribute(ATTRIBUTE);
    }

    // The steps, in their order.

    /** Before the other filters. */
    void begin() {
        endProbe();
        goesFirst = route == RouteSettings.PROBE && requests.probes.tryBegin();
        if (route == RouteSettings.PROBE) {
            queue(goesFirst ? route.priority() : 0, null, !goesFirst);
        } else {
            queue(route.priority(), null, !hasClassifier() && route.isFinal());
        }
    }

    private void endProbe() {
        if (goesFirst) {
            goesFirst = false;
            requests.probes.end();
        }
    }

    /** After them, when the user is known. Spring MVC's handlers get the route of a later dispatch in {@link #mapped}. */
    void filtered(HttpServletRequest request) {
        if (request.getDispatcherType() == DispatcherType.REQUEST) {
            classify(request);
            watch.filtersPassed();
            return;
        }
        watch.workBegan();
        if (!requests.isForControllers(request)) {
            moveTo(request, requests.routeOfServletPath(request), null);
        }
    }

    private void classify(HttpServletRequest request) {
        if (hasClassifier()) {
            RequestClass chosen = requireNonNull(
                    requireNonNull(requests.classifier).classify(request, new RequestClass(route.priority(), null)),
                    "The FiberRequestClassifier returned null");
            queue(chosen.priority(), chosen.tenant(), route.isFinal());
        }
        if (!route.needsArguments()) {
            takePermit();
        }
    }

    /** When Spring MVC has chosen the handler. */
    void mapped(HttpServletRequest request, Object handler) {
        moveTo(request, requests.routeOfMatchedPath(request), requests.handlerOf(handler));
    }

    /**
     * The first dispatch corrects what was expected. A later one changes only what its target says: a view or an error
     * page that nobody has marked is still part of the request. One permit is returned before another is asked for, or
     * two routes that forward to each other would deadlock.
     */
    private void moveTo(HttpServletRequest request, RouteSettings newPathRoute, @Nullable Handler handler) {
        RouteSettings base = route;
        if (request.getDispatcherType() == DispatcherType.REQUEST) {
            pathRoute = newPathRoute;
            base = newPathRoute;
        } else if (newPathRoute.isDeclared() && !newPathRoute.equals(pathRoute)) {
            pathRoute = newPathRoute;
            base = newPathRoute.orGroupOf(route);
        }
        boolean isErrorPage = request.getDispatcherType() == DispatcherType.ERROR;
        RouteSettings next =
                base.handledBy(isErrorPage && handler != null && handler.annotation() == null ? null : handler);
        if (!next.equals(route)) {
            if (!Objects.equals(next.group(), route.group())) {
                returnPermit();
            }
            route = next;
            begin();
            classify(request);
        }
    }

    boolean isInGroup() {
        return route.group() != null;
    }

    @Nullable
    PriorityMethod handler() {
        return route.handler();
    }

    /** When the handler's arguments have decided. */
    void argumentsBound(int priority, @Nullable String tenant) {
        try {
            returnPermit();
            queue(priority, tenant, true);
            takePermit();
        } catch (FiberRejectedException refusal) {
            lateRefusal = refusal;
            throw refusal;
        }
    }

    /** Returns what {@link #argumentsBound} has thrown through the handler's proxy, if anything. */
    @Nullable
    FiberRejectedException lateRefusal() {
        return lateRefusal;
    }

    /** When the handler has returned a future, such as a {@code Fiber}. The request waits for it until it ends. */
    void handlerReturned(Future<?> future) {
        returned = future;
        watch.returned(future);
        RequestThreads.waitFor(this, future);
    }

    /** At the start of each later dispatch. An error page that follows the request's end has no permit. */
    void resume() {
        dispatching = Thread.currentThread();
        applyToThread();
        RequestPermit held = permit;
        if (held != null && !held.tryEnterThread()) {
            permit = null;
        }
    }

    /** At the end of each dispatch. Streams of events must not use up the capacity, so most stop counting here. */
    void endDispatch(HttpServletRequest request) {
        dispatching = null;
        RequestPermit held = permit;
        if (held != null) {
            held.leaveThread();
        }
        boolean isWatched = watch.endDispatch(request.isAsyncStarted());
        if (request.isAsyncStarted() && (attributes.priority() < 0 || held != null)) {
            responseEnd.whenReached(request, this::end);
        } else if (request.isAsyncStarted() && (returned != null || isWatched)) {
            requests.limit.leave(this);
            responseEnd.whenReached(request, this::end);
        } else {
            end();
        }
    }

    /**
     * On the thread that runs the request's {@code Callable}. Returns the permit that the thread must leave afterwards.
     * If the request has ended meanwhile, that is a new one.
     */
    @Nullable
    RequestPermit beginCallable() {
        applyToThread();
        RequestPermit held = permit;
        ScheduleGroup group = route.group();
        if (group == null) {
            return null;
        }
        if (held == null || !held.tryEnterThread()) {
            held = new RequestPermit(new Waits(requests.manager, watch).forPermit(route, group, fiberName()));
            held.endRequest();
        }
        return held;
    }

    private void applyToThread() {
        Caller.rename(fiberName());
        Caller.requeueWith(attributes, false);
    }

    /** When the first dispatch returns. */
    void report(HttpServletRequest request) {
        requests.listeners.forEach(listener -> listener.waited(route.name(), attributes.priority(), waits.nanos()));
        ServerHttpObservationFilter.findObservationContext(request)
                .ifPresent(observed -> observed.addHighCardinalityKeyValue(KeyValue.of("fiber.route", route.name()))
                        .addHighCardinalityKeyValue(
                                KeyValue.of("fiber.priority", Integer.toString(attributes.priority())))
                        .addHighCardinalityKeyValue(new WaitTime(waits.nanos())));
        if (goesFirst) {
            attributes = attributes.withPriority(0);
        }
        endProbe();
    }

    /** Only a tracer asks for the text. */
    private record WaitTime(long nanos) implements KeyValue {
        @Override
        public String getKey() {
            return "fiber.wait.ms";
        }

        @Override
        public String getValue() {
            return Double.toString(TimeUnit.NANOSECONDS.toMicros(nanos) / 1e3);
        }
    }

    private void end() {
        watch.close();
        leavePlace();
    }

    private void leavePlace() {
        if (returned != null) {
            RequestThreads.stopWaiting(this);
        }
        requests.limit.leave(this);
        RequestPermit held = permit;
        if (held != null) {
            held.endRequest();
        }
    }

    void refuse(HttpServletRequest request, HttpServletResponse response, FiberRejectedException refusal) {
        boolean hasClient = refusal.reason() != Reason.ABANDONED;
        if ((response.isCommitted() && hasClient) || request.getDispatcherType() == DispatcherType.INCLUDE) {
            throw refusal; // The status cannot be set from here.
        }
        if (watch.markRefused()) {
            requests.usageOf(route).refused.increment();
            requests.listeners.forEach(listener -> listener.refused(route.name(), refusal.reason()));
        }
        if (!response.isCommitted()) {
            Refusals.answer(request, response, requests.cors);
            foundNoRoom = refusal.reason() == Reason.CAPACITY || refusal.reason() == Reason.QUEUE_FULL;
        }
    }

    /** After the first dispatch, when a request that was refused holds nothing and its answer has yet to be sent. */
    void paceRefusal(HttpServletRequest request, HttpServletResponse response) {
        if (foundNoRoom && !request.isAsyncStarted() && !response.isCommitted()) {
            requests.tarpit.pass(Deadlines.earlier(attributes.deadline(), waits.deadline(route)));
        }
    }

    // Waiting.

    private boolean hasClassifier() {
        return requests.classifier != null && route != RouteSettings.PROBE;
    }

    /**
     * Counts the request against the capacity, and waits for a turn.
     *
     * @param isFinal false if the route, the priority or the tenant may still change. Until then the request goes
     *     before its equals.
     */
    private void queue(int wanted, @Nullable String tenantName, boolean isFinal) {
        int priority = Math.min(wanted, caller.highestPriority());
        RouteUsage usage = requests.usageOf(route);
        attributes = watch.follow(
                route,
                usage.attributes
                        .withPriority(goesFirst ? priority : Math.min(priority, RouteSettings.PROBE.priority() - 1))
                        .withTenant(
                                RuntimeManager.of(requests.manager).weights().tenant(tenantName)));
        Caller.rename(usage.fiberName);
        if (ThisFiber.isCancelled() || !requests.limit.tryEnter(this, usage, attributes, isFinal)) {
            throw new FiberRejectedException(
                    Reason.CAPACITY,
                    "There is no room for a request of " + route.name() + " at priority " + priority + ".");
        }
        waits.forTurn(route, attributes, isFinal);
        waits.requireTimeLeft(route);
    }

    private void takePermit() {
        ScheduleGroup group = route.group();
        if (group != null && permit == null) {
            permit = new RequestPermit(waits.forPermit(route, group, fiberName()));
            waits.requireTimeLeft(route);
        }
    }

    private void returnPermit() {
        RequestPermit held = permit;
        if (held != null) {
            held.leaveThread();
            held.endRequest();
            permit = null;
        }
    }

    private String fiberName() {
        return requests.usageOf(route).fiberName;
    }
}
