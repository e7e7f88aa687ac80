package io.fiberboot.internal.web;

import static jakarta.servlet.RequestDispatcher.INCLUDE_MAPPING;
import static jakarta.servlet.RequestDispatcher.INCLUDE_PATH_INFO;
import static jakarta.servlet.RequestDispatcher.INCLUDE_REQUEST_URI;
import static jakarta.servlet.RequestDispatcher.INCLUDE_SERVLET_PATH;

import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.web.FiberRequestClassifier;
import jakarta.servlet.http.HttpServletMapping;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.RequestPath;
import org.springframework.web.util.UrlPathHelper;

/** What the requests of one server have in common. */
public final class Requests {
    /** Spring Boot's name for the servlet of the controllers. */
    private static final String DISPATCHER = "dispatcherServlet";

    final FiberManager manager;
    final RequestLimit limit;
    final Watcher watcher;
    final Probes probes;
    final Tarpit tarpit;
    final CorsHeaders cors;

    /** The attributes of the server's tasks that are not known to be requests. */
    final CallAttributes serverTask;

    final @Nullable FiberRequestClassifier classifier;
    final List<RequestListener> listeners = new CopyOnWriteArrayList<>();

    private final Routes routes;
    private final RouteTable table = new RouteTable();
    private final @Nullable Handlers handlers;

    /** Takes null for the handlers of an application without Spring MVC. */
    public Requests(
            FiberManager manager,
            RequestLimit limit,
            boolean dropsAbandoned,
            Routes routes,
            @Nullable Handlers handlers,
            @Nullable FiberRequestClassifier classifier,
            CorsHeaders cors) {
        this.manager = manager;
        this.limit = limit;
        this.watcher = new Watcher(dropsAbandoned);
        this.probes = new Probes(manager.threads());
        this.routes = routes;
        this.handlers = handlers;
        this.classifier = classifier;
        this.cors = cors;
        this.serverTask = table.named("server").attributes.forChild();
        this.tarpit = new Tarpit(limit, manager.threads(), serverTask);
    }

    /** Returns the manager that runs the requests. */
    public FiberManager manager() {
        return manager;
    }

    public RouteTable routeTable() {
        return table;
    }

    public RequestLimit limit() {
        return limit;
    }

    /** Tells whether a request that waits is dropped when its client has left. */
    public boolean dropsAbandoned() {
        return watcher.dropsAbandoned;
    }

    /** Adds a listener. */
    public void addListener(RequestListener listener) {
        listeners.add(listener);
    }

    RouteUsage usageOf(RouteSettings route) {
        return table.named(route.name());
    }

    /** Goes by the path as the server has decoded and normalised it, which is what decides the servlet. */
    RouteSettings routeOfServletPath(HttpServletRequest request) {
        Object servletPath = ofTarget(request, INCLUDE_SERVLET_PATH, request.getServletPath());
        Object rest = ofTarget(request, INCLUDE_PATH_INFO, request.getPathInfo());
        return routes.find(Routes.parse(servletPath + Objects.toString(rest, "")), request.getMethod());
    }

    /** Goes by the path as Spring MVC has matched it, which keeps dot segments and follows a filter's rewriting. */
    RouteSettings routeOfMatchedPath(HttpServletRequest request) {
        String uri = String.valueOf(ofTarget(request, INCLUDE_REQUEST_URI, request.getRequestURI()));
        PathContainer path = handlers == null || handlers.usesPathPatterns()
                ? RequestPath.parse(uri, request.getContextPath()).pathWithinApplication()
                : Routes.parse(UrlPathHelper.defaultInstance.getPathWithinApplication(request));
        return routes.find(path, request.getMethod());
    }

    /** Adds the handler that the request is likely to reach. */
    RouteSettings expectedRoute(HttpServletRequest request, RouteSettings pathRoute) {
        if (handlers == null || !isForControllers(request)) {
            return pathRoute;
        }
        String rest = Objects.toString(request.getPathInfo(), "");
        return handlers.expected(
                pathRoute, Routes.parse(rest.isEmpty() ? request.getServletPath() : rest), request.getMethod());
    }

    boolean isForControllers(HttpServletRequest request) {
        return ofTarget(request, INCLUDE_MAPPING, request.getHttpServletMapping()) instanceof HttpServletMapping mapping
                && DISPATCHER.equals(mapping.getServletName());
    }

    @Nullable
    Handler handlerOf(Object handler) {
        return handlers == null ? null : handlers.of(handler);
    }

    /** During an include a request's getters describe the page that includes, and attributes the target. */
    private static @Nullable Object ofTarget(HttpServletRequest request, String attribute, @Nullable Object usual) {
        return request.getAttribute(INCLUDE_REQUEST_URI) != null ? request.getAttribute(attribute) : usual;
    }
}
