package io.fiberboot.autoconfigure;

import io.fiberboot.autoconfigure.FiberConfigurationProperties.RouteProperties;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.support.FiberSetupException;
import io.fiberboot.internal.web.Cutoff;
import io.fiberboot.internal.web.RequestLimit;
import io.fiberboot.internal.web.RouteSettings;
import io.fiberboot.internal.web.Routes.Mapping;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpMethod;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/** Checks the settings under {@code fiber.web}, and works out what they leave open. */
record WebSettings(References references, Environment environment) {
    /** Tomcat's default, and taken for a server that has no limit. */
    private static final int USUAL_CONNECTIONS = 8192;

    /** What a request that waits takes of the heap, nearly all of it in the server's buffers. */
    private static final long BYTES_PER_REQUEST = 128 * 1024;

    FiberManager manager() {
        return references
                .find("fiber.web", references.properties().web().scheduler(), null)
                .manager();
    }

    /**
     * Allows by default as many requests as half of the heap has room for. The usual limit on connections caps that, so that some
     * are left for probes. One that the user has set does not: it is meant to make clients wait, and refuses nobody.
     */
    RequestLimit limit(@Nullable String server) {
        int fitting = Math.clamp(
                Runtime.getRuntime().maxMemory() / 2 / BYTES_PER_REQUEST,
                8,
                isSet(server, "max-connections") ? Integer.MAX_VALUE : USUAL_CONNECTIONS);
        int connections = Binder.get(environment)
                .bind("server." + server + ".max-connections", Integer.class)
                .orElse(-1);
        return new RequestLimit(
                Objects.requireNonNullElse(references.properties().web().capacity(), fitting),
                fitting,
                connections > 0 ? connections : Integer.MAX_VALUE);
    }

    void warnOfThreadLimit(@Nullable String server) {
        if (isSet(server, "threads.max")) {
            LogFactory.getLog(WebSettings.class)
                    .warn("server." + server + ".threads.max does not limit requests, as fiber.web.enabled runs them on"
                            + " fibers. If it protected something, give their route a group with a max-concurrency.");
        }
    }

    private boolean isSet(@Nullable String server, String key) {
        return server != null
                && Binder.get(environment)
                        .bind("server." + server + "." + key, String.class)
                        .isBound();
    }

    List<Mapping> mappings(PathPatternParser parser) {
        List<Mapping> mappings = new ArrayList<>();
        references.properties().web().routes().forEach((name, settings) -> {
            Mapping mapping = mapping(name, settings, parser);
            mappings.forEach(earlier -> refuseTie(earlier, mapping));
            mappings.add(mapping);
        });
        return mappings;
    }

    private Mapping mapping(String name, RouteProperties settings, PathPatternParser parser) {
        String key = "fiber.web.routes." + name;
        RouteSettings route = new RouteSettings(
                name,
                references.priority(key, settings.priority()),
                references.find(key, null, settings.group()).group(),
                settings.maxWait(),
                new Cutoff(settings.timeout(), settings.cancelOnDisconnect()),
                null,
                false);
        return new Mapping(pattern(key, settings.path(), parser), methods(key, settings.method()), route);
    }

    private static PathPattern pattern(String key, @Nullable String path, PathPatternParser parser) {
        String cure = "Give one pattern below the context path, such as /reports/** or /orders/{id}.";
        if (path == null) {
            throw new FiberSetupException("The route " + key + " has no path.", cure);
        }
        String setting = "The setting " + key + ".path = '" + path + "' ";
        if (path.matches("(?s).*(//|[\\s;#%]|,/|\\?.*=).*")) {
            throw new FiberSetupException(setting + "is not one plain path, and would match no request.", cure);
        }
        try {
            return parser.parse(parser.initFullPathPattern(path));
        } catch (PatternParseException e) {
            throw new FiberSetupException(setting + "does not parse: " + e.getMessage(), cure);
        }
    }

    private static Set<String> methods(String key, @Nullable String text) {
        if (text == null) {
            return Set.of();
        }
        List<String> known =
                Arrays.stream(HttpMethod.values()).map(HttpMethod::name).toList();
        Set<String> methods =
                Arrays.stream(text.toUpperCase(Locale.ROOT).split("[\\s,]+")).collect(Collectors.toSet());
        if (methods.isEmpty() || !known.containsAll(methods)) {
            throw new FiberSetupException(
                    "The setting " + key + ".method = '" + text + "' is not valid.",
                    "Use one or more of these, with commas between them: " + String.join(", ", known) + ".");
        }
        return methods;
    }

    private static void refuseTie(Mapping one, Mapping other) {
        boolean sameMethods = (one.methods().isEmpty() && other.methods().isEmpty())
                || !Collections.disjoint(one.methods(), other.methods());
        if (sameMethods && shapeOf(one.pattern()).equals(shapeOf(other.pattern()))) {
            throw new FiberSetupException(
                    "The routes '" + one.route().name() + "' and '"
                            + other.route().name() + "' under fiber.web.routes" + " are both for " + other.pattern()
                            + ".",
                    "Remove one, or give them different paths or methods.");
        }
    }

    private static String shapeOf(PathPattern pattern) {
        return pattern.getPatternString().replaceAll("\\{[\\w-]+}", "{}");
    }
}
