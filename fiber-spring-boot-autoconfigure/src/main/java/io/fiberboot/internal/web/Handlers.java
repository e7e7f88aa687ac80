package io.fiberboot.internal.web;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fiberboot.internal.aop.FiberPriorityAspect;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/**
 * Names the controllers' methods, and knows which of them a request is likely to reach. Spring MVC decides that only
 * after all filters, when an urgent request would already have waited. It cannot be asked earlier, as it may read the
 * body to do so. So this goes by path and HTTP method alone, and {@link RouteInterceptor} corrects it.
 */
public final class Handlers {
    private final FiberPriorityAspect aspect;
    private final @Nullable PathPatternParser parser;
    private final Map<Key, Handler> handlers = new ConcurrentHashMap<>();

    /** The most specific first. */
    private final PathIndex<HandlerPattern> patterns;

    private record HandlerPattern(
            PathPattern pattern, Set<String> methods, boolean hasOtherConditions, Handler handler) {}

    /** Two controllers may inherit one method. */
    private record Key(Class<?> type, Method method) {
        static Key of(HandlerMethod handler) {
            return new Key(handler.getBeanType(), handler.getMethod());
        }

        /** Returns the names that it could go by, the shortest first. */
        List<String> names() {
            String call = "." + method.getName();
            String plain = (type.isAnonymousClass() || Proxy.isProxyClass(type) ? method.getDeclaringClass() : type)
                            .getSimpleName()
                    + call;
            return List.of(
                    plain,
                    plain + parameters(Class::getSimpleName),
                    type.getName() + call,
                    type.getName() + call + parameters(Class::getTypeName));
        }

        private String parameters(Function<Class<?>, String> name) {
            return Arrays.stream(method.getParameterTypes()).map(name).collect(Collectors.joining(",", "(", ")"));
        }
    }

    /** Reads the mappings as they are now. */
    public Handlers(List<RequestMappingHandlerMapping> mappings, FiberPriorityAspect aspect) {
        this.aspect = aspect;
        this.parser = mappings.stream()
                .flatMap(mapping -> Stream.ofNullable(mapping.getPatternParser()))
                .findFirst()
                .orElse(null);
        var methods = mappings.stream()
                .flatMap(mapping -> mapping.getHandlerMethods().entrySet().stream())
                .toList();
        nameApart(methods.stream().map(entry -> Key.of(entry.getValue())).collect(Collectors.toSet()));
        List<HandlerPattern> all = new ArrayList<>();
        methods.forEach(entry -> add(entry.getKey(), requireNonNull(of(entry.getValue())), all));
        all.sort(Comparator.comparing(HandlerPattern::pattern, PathPattern.SPECIFICITY_COMPARATOR));
        this.patterns = new PathIndex<>(all, HandlerPattern::pattern);
    }

    /** Gives each the shortest name that is its alone, so that overloads and namesakes are routes of their own. */
    private void nameApart(Set<Key> keys) {
        Map<String, Long> claims = keys.stream()
                .flatMap(key -> key.names().stream().distinct())
                .collect(Collectors.groupingBy(name -> name, Collectors.counting()));
        for (Key key : keys) {
            List<String> names = key.names();
            String name = names.stream()
                    .filter(candidate -> claims.getOrDefault(candidate, 0L) == 1)
                    .findFirst()
                    .orElse(names.getLast());
            handlers.put(key, new Handler(name, aspect.find(key.method, key.type)));
        }
    }

    /** Returns what parses the controllers' paths. Routes must be as strict or as lenient about letter case. */
    public PathPatternParser parser() {
        return requireNonNullElse(parser, PathPatternParser.defaultInstance);
    }

    boolean usesPathPatterns() {
        return parser != null;
    }

    private void add(RequestMappingInfo info, Handler handler, List<HandlerPattern> all) {
        Set<String> methods =
                info.getMethodsCondition().getMethods().stream().map(Enum::name).collect(Collectors.toSet());
        boolean hasOtherConditions = !info.getParamsCondition().isEmpty()
                || !info.getHeadersCondition().isEmpty()
                || !info.getConsumesCondition().isEmpty()
                || !info.getProducesCondition().isEmpty()
                || info.getCustomCondition() != null;
        for (String pattern : info.getPatternValues()) {
            try {
                all.add(new HandlerPattern(parser().parse(pattern), methods, hasOtherConditions, handler));
            } catch (PatternParseException antStyle) {
                // Its requests get their priority when Spring MVC has found the handler.
            }
        }
    }

    /** Returns null unless it is a controller's method. Spring has some of its own, each for many paths, as the actuator's. */
    @Nullable
    Handler of(Object handler) {
        if (!(handler instanceof HandlerMethod method)) {
            return null;
        }
        Key key = Key.of(method);
        Handler known = handlers.get(key);
        if (known != null || key.type.getName().startsWith("org.springframework.")) {
            return known;
        }
        // It was mapped after start-up, and shares the route of any namesake.
        return handlers.computeIfAbsent(
                key, _ -> new Handler(key.names().getFirst(), aspect.find(key.method, key.type)));
    }

    /** Takes the path within the servlet. */
    RouteSettings expected(RouteSettings pathRoute, PathContainer path, String method) {
        List<HandlerPattern> candidates = candidates(path, method);
        if (candidates.size() <= 1) {
            return candidates.isEmpty() ? pathRoute : pathRoute.handledBy(candidates.getFirst().handler);
        }
        List<RouteSettings> possible = candidates.stream()
                .map(mapping -> pathRoute.handledBy(mapping.handler))
                .distinct()
                .toList();
        return possible.size() == 1
                ? possible.getFirst()
                : pathRoute.undecided(possible.stream()
                        .mapToInt(RouteSettings::priority)
                        .max()
                        .orElseThrow());
    }

    /** Returns the mappings that match, down to those as specific as the first that is sure to take the request. */
    private List<HandlerPattern> candidates(PathContainer path, String method) {
        List<HandlerPattern> found = new ArrayList<>();
        HandlerPattern sure = null;
        for (HandlerPattern mapping : patterns.matching(path)) {
            if (sure != null && PathPattern.SPECIFICITY_COMPARATOR.compare(sure.pattern, mapping.pattern) != 0) {
                break;
            }
            if (Routes.allows(mapping.methods, method)) {
                found.add(mapping);
                sure = sure == null && !mapping.hasOtherConditions ? mapping : sure;
            }
        }
        return found;
    }
}
