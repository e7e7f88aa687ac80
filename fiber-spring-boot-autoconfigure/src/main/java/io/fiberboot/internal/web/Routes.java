package io.fiberboot.internal.web;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/** Finds the route of a path. The most specific pattern wins, as it does among controllers. */
public final class Routes {
    /** Paths come decoded, and decoding one twice would let {@code %252F} pass for a separator. */
    private static final PathContainer.Options DECODED = PathContainer.Options.create('/', false);

    private final List<Mapping> mappings;

    /**
     * One route and the requests that it is for.
     *
     * @param methods HTTP methods in upper case, or none for all
     */
    public record Mapping(PathPattern pattern, Set<String> methods, Route route) {
        boolean matches(PathContainer path, String method) {
            return allows(methods, method) && pattern.matches(path);
        }
    }

    /** Takes the application's mappings, and the paths of the health probes. */
    public Routes(List<Mapping> declared, Collection<String> probePaths) {
        Stream<Mapping> probes = probePaths.stream()
                .map(path -> new Mapping(PathPatternParser.defaultInstance.parse(path), Set.of("GET"), Route.PROBE));
        // A route that merely happens to cover a probe, such as /{a}/{b}/{c}, is not meant for it.
        Predicate<Mapping> namesAProbe = mapping -> mapping.route == Route.PROBE
                || probePaths.stream().anyMatch(path -> (mapping.pattern + "/").startsWith(path + "/"));
        this.mappings = Stream.concat(declared.stream(), probes)
                .sorted(Comparator.comparing((Mapping mapping) -> !namesAProbe.test(mapping))
                        .thenComparing(Mapping::pattern, PathPattern.SPECIFICITY_COMPARATOR)
                        .thenComparing(mapping -> mapping.route == Route.PROBE)
                        .thenComparing(mapping -> mapping.methods.isEmpty()))
                .toList();
    }

    static PathContainer parse(String decodedPath) {
        return PathContainer.parsePath(decodedPath, DECODED);
    }

    /** A HEAD request runs the handler of a GET. */
    static boolean allows(Set<String> methods, String method) {
        return methods.isEmpty() || methods.contains(method) || (method.equals("HEAD") && methods.contains("GET"));
    }

    boolean hasUrgent() {
        return mappings.stream().anyMatch(mapping -> mapping.route != Route.PROBE && mapping.route.priority() > 0);
    }

    Route find(PathContainer path, String method) {
        for (Mapping mapping : mappings) {
            if (mapping.matches(path, method)) {
                return mapping.route;
            }
        }
        return Route.UNMARKED;
    }
}
