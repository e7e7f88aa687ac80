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

    private final PathIndex<Mapping> index;

    /**
     * One route and the requests that it is for.
     *
     * @param methods HTTP methods in upper case, or none for all
     */
    public record Mapping(PathPattern pattern, Set<String> methods, RouteSettings route) {}

    /** Takes the application's mappings, and the paths of the health probes. */
    public Routes(List<Mapping> declared, Collection<String> probePaths) {
        Stream<Mapping> probes = probePaths.stream()
                .map(path ->
                        new Mapping(PathPatternParser.defaultInstance.parse(path), Set.of("GET"), RouteSettings.PROBE));
        // A route that merely happens to cover a probe, such as /{a}/{b}/{c}, is not meant for it.
        Predicate<Mapping> namesAProbe = mapping -> mapping.route == RouteSettings.PROBE
                || probePaths.stream().anyMatch(path -> (mapping.pattern + "/").startsWith(path + "/"));
        List<Mapping> mappings = Stream.concat(declared.stream(), probes)
                .sorted(Comparator.comparing((Mapping mapping) -> !namesAProbe.test(mapping))
                        .thenComparing(Mapping::pattern, PathPattern.SPECIFICITY_COMPARATOR)
                        .thenComparing(mapping -> mapping.route == RouteSettings.PROBE)
                        .thenComparing(mapping -> mapping.methods.isEmpty()))
                .toList();
        this.index = new PathIndex<>(mappings, Mapping::pattern);
    }

    static PathContainer parse(String decodedPath) {
        return PathContainer.parsePath(decodedPath, DECODED);
    }

    /** A HEAD request runs the handler of a GET. */
    static boolean allows(Set<String> methods, String method) {
        return methods.isEmpty() || methods.contains(method) || (method.equals("HEAD") && methods.contains("GET"));
    }

    RouteSettings find(PathContainer path, String method) {
        for (Mapping mapping : index.matching(path)) {
            if (allows(mapping.methods, method)) {
                return mapping.route;
            }
        }
        return RouteSettings.UNMARKED;
    }
}
