package io.fiberboot.internal.web;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fiberboot.internal.aop.FiberPriorityAspect;
import io.fiberboot.internal.aop.PriorityMethod;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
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
 * Knows which controller methods have a priority, and which of them a request is likely to reach. Spring MVC decides
 * that only after all filters, when an urgent request would already have waited. It cannot be asked earlier, as it may
 * read the body to do so. So this goes by path and HTTP method alone, and {@link RouteInterceptor} corrects it.
 */
public final class Handlers {
    private final FiberPriorityAspect aspect;
    private final @Nullable PathPatternParser parser;

    /** The most specific first. */
    private final List<HandlerPattern> all = new ArrayList<>();

    private final List<HandlerPattern> annotated;

    private record HandlerPattern(
            PathPattern pattern,
            Set<String> methods,
            boolean hasOtherConditions,
            @Nullable PriorityMethod handler) {
        int priority() {
            return handler == null ? 0 : requireNonNullElse(handler.fixedPriority(), 0);
        }

        boolean matches(PathContainer path, String method) {
            return Routes.allows(methods, method) && pattern.matches(path);
        }
    }

    /** Reads the mappings as they are now. */
    public Handlers(List<RequestMappingHandlerMapping> mappings, FiberPriorityAspect aspect) {
        this.aspect = aspect;
        this.parser = mappings.stream()
                .flatMap(mapping -> Stream.ofNullable(mapping.getPatternParser()))
                .findFirst()
                .orElse(null);
        mappings.forEach(mapping -> mapping.getHandlerMethods().forEach(this::add));
        all.sort(Comparator.comparing(HandlerPattern::pattern, PathPattern.SPECIFICITY_COMPARATOR));
        annotated = all.stream().filter(mapping -> mapping.handler != null).toList();
    }

    /** Returns what parses the controllers' paths. Routes must be as strict or as lenient about letter case. */
    public PathPatternParser parser() {
        return requireNonNullElse(parser, PathPatternParser.defaultInstance);
    }

    boolean mayBeUrgent() {
        return annotated.stream()
                .anyMatch(mapping -> mapping.priority() > 0
                        || requireNonNull(mapping.handler).needsArguments());
    }

    boolean usesPathPatterns() {
        return parser != null;
    }

    private void add(RequestMappingInfo info, HandlerMethod method) {
        Set<String> methods =
                info.getMethodsCondition().getMethods().stream().map(Enum::name).collect(Collectors.toSet());
        boolean hasOtherConditions = !info.getParamsCondition().isEmpty()
                || !info.getHeadersCondition().isEmpty()
                || !info.getConsumesCondition().isEmpty()
                || !info.getProducesCondition().isEmpty()
                || info.getCustomCondition() != null;
        for (String pattern : info.getPatternValues()) {
            try {
                all.add(new HandlerPattern(parser().parse(pattern), methods, hasOtherConditions, of(method)));
            } catch (PatternParseException antStyle) {
                // Its requests get their priority when Spring MVC has found the handler.
            }
        }
    }

    @Nullable
    PriorityMethod of(Object handler) {
        return handler instanceof HandlerMethod method ? aspect.find(method.getMethod(), method.getBeanType()) : null;
    }

    /** Takes the path within the servlet. Most requests need a look at only the few annotated mappings. */
    Route expected(Route pathRoute, PathContainer path, String method) {
        if (annotated.stream().noneMatch(mapping -> mapping.matches(path, method))) {
            return pathRoute;
        }
        List<Route> possible = candidates(path, method).stream()
                .map(mapping -> pathRoute.handledBy(mapping.handler))
                .distinct()
                .toList();
        return possible.size() == 1
                ? possible.getFirst()
                : pathRoute.undecided(
                        possible.stream().mapToInt(Route::priority).max().orElseThrow());
    }

    /** Returns the mappings that match, down to those as specific as the first that is sure to take the request. */
    private List<HandlerPattern> candidates(PathContainer path, String method) {
        List<HandlerPattern> found = new ArrayList<>();
        HandlerPattern sure = null;
        for (HandlerPattern mapping : all) {
            if (sure != null && PathPattern.SPECIFICITY_COMPARATOR.compare(sure.pattern, mapping.pattern) != 0) {
                break;
            }
            if (mapping.matches(path, method)) {
                found.add(mapping);
                sure = sure == null && !mapping.hasOtherConditions ? mapping : sure;
            }
        }
        return found;
    }
}
