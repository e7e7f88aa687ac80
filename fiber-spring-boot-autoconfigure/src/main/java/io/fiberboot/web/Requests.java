package io.fiberboot.web;

import io.fiberboot.fiber.FiberManager;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.RequestPath;
import org.springframework.web.util.UrlPathHelper;

/**
 * What the requests of one server have in common.
 *
 * @hidden
 */
public final class Requests {
    /** Spring Boot's name for the servlet of the controllers. */
    private static final String DISPATCHER = "dispatcherServlet";

    final FiberManager manager;
    final RequestLimit limit;

    final Probes probes;

    final @Nullable FiberRequestClassifier classifier;
    final List<RequestListener> listeners = new CopyOnWriteArrayList<>();

    private final boolean mayBeUrgent;
    private final Routes routes;
    private final @Nullable Handlers handlers;

    /** Takes null for the handlers of an application without Spring MVC. */
    public Requests(
            FiberManager manager,
            int capacity,
            Routes routes,
            @Nullable Handlers handlers,
            @Nullable FiberRequestClassifier classifier) {
        this.manager = manager;
        this.limit = new RequestLimit(capacity);
        this.probes = new Probes(manager.threads());
        this.routes = routes;
        this.handlers = handlers;
        this.classifier = classifier;
        this.mayBeUrgent = classifier != null || routes.hasUrgent() || (handlers != null && handlers.mayBeUrgent());
    }

    /** Returns the manager that runs the requests. */
    public FiberManager manager() {
        return manager;
    }

    /** Tells whether a request other than a health probe can have a priority above zero, or a tenant. */
    public boolean mayBeUrgent() {
        return mayBeUrgent;
    }

    /** Adds a listener. */
    public void addListener(RequestListener listener) {
        listeners.add(listener);
    }

    /** Counts the requests that are waiting or being handled. */
    public int inProgress() {
        return limit.inProgress();
    }

    /** Returns the most that there may be. */
    public int capacity() {
        return limit.capacity();
    }

    /** Goes by the path as the server has decoded and normalised it, which is what decides the servlet. */
    Route expectedRoute(HttpServletRequest request) {
        String rest = Objects.toString(request.getPathInfo(), "");
        PathContainer path = Routes.parse(request.getServletPath() + rest);
        Route route = routes.find(path, request.getMethod());
        if (handlers == null
                || !DISPATCHER.equals(request.getHttpServletMapping().getServletName())) {
            return route;
        }
        return route.handledBy(handlers.expected(rest.isEmpty() ? path : Routes.parse(rest), request.getMethod()));
    }

    /** Goes by the path as Spring MVC has matched it, which keeps dot segments and follows a filter's rewriting. */
    Route actualRoute(HttpServletRequest request, Object handler) {
        PathContainer path = handlers == null || handlers.usesPathPatterns()
                ? RequestPath.parse(request.getRequestURI(), request.getContextPath())
                        .pathWithinApplication()
                : Routes.parse(UrlPathHelper.defaultInstance.getPathWithinApplication(request));
        return routes.find(path, request.getMethod()).handledBy(handlers == null ? null : handlers.of(handler));
    }
}
