package io.fiberboot.web;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/**
 * Finds the route of a path. The most specific pattern wins, as it does among controllers.
 *
 * @hidden
 */
public final class Routes {
    /** Paths come decoded, and decoding one twice would let {@code %252F} pass for a separator. */
    private static final PathContainer.Options DECODED = PathContainer.Options.create('/', false);

    private final List<Rule> rules;

    /**
     * One route and the requests that it is for.
     *
     * @param methods HTTP methods in upper case, or none for all
     * @hidden
     */
    public record Rule(PathPattern pattern, Set<String> methods, Route route) {
        boolean matches(PathContainer path, String method) {
            return allows(methods, method) && pattern.matches(path);
        }
    }

    /** Takes the application's rules, and the paths of the health probes. */
    public Routes(List<Rule> declared, Collection<String> probePaths) {
        Stream<Rule> probes = probePaths.stream()
                .map(path -> new Rule(PathPatternParser.defaultInstance.parse(path), Set.of("GET"), Route.PROBE));
        // A route that merely happens to cover a probe, such as /{a}/{b}/{c}, is not meant for it.
        Predicate<Rule> namesAProbe = rule -> rule.route == Route.PROBE
                || probePaths.stream().anyMatch(path -> (rule.pattern + "/").startsWith(path + "/"));
        this.rules = Stream.concat(declared.stream(), probes)
                .sorted(Comparator.comparing((Rule rule) -> !namesAProbe.test(rule))
                        .thenComparing(Rule::pattern, PathPattern.SPECIFICITY_COMPARATOR)
                        .thenComparing(rule -> rule.route == Route.PROBE)
                        .thenComparing(rule -> rule.methods.isEmpty()))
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
        return rules.stream().anyMatch(rule -> rule.route != Route.PROBE && rule.route.priority() > 0);
    }

    Route find(PathContainer path, String method) {
        for (Rule rule : rules) {
            if (rule.matches(path, method)) {
                return rule.route;
            }
        }
        return Route.UNMARKED;
    }
}
