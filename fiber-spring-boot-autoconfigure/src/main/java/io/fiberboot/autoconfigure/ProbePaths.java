package io.fiberboot.autoconfigure;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.actuate.endpoint.web.WebServerNamespace;
import org.springframework.core.env.Environment;

/** Asks the actuator where a server answers health probes. Only this class needs the actuator to load. */
final class ProbePaths {
    private static final EndpointId HEALTH = EndpointId.of("health");

    private ProbePaths() {}

    static List<String> ofApplication(BeanFactory beans, Environment environment) {
        String servlet = environment.getProperty("spring.mvc.servlet.path", "").replaceFirst("/?\\*?$", "");
        boolean hasEndpoints = ManagementPortType.get(environment) == ManagementPortType.SAME;
        return find(beans, WebServerNamespace.SERVER, hasEndpoints).stream()
                .map(path -> normalise(servlet + path))
                .toList();
    }

    static List<String> ofManagement(BeanFactory beans) {
        return find(beans, WebServerNamespace.MANAGEMENT, true);
    }

    private static List<String> find(BeanFactory beans, WebServerNamespace server, boolean hasEndpoints) {
        PathMappedEndpoints endpoints =
                beans.getBeanProvider(PathMappedEndpoints.class).getIfAvailable();
        String health = endpoints == null ? null : endpoints.getPath(HEALTH);
        if (endpoints == null || health == null) {
            return List.of();
        }
        List<String> paths = new ArrayList<>(endpoints.getAdditionalPaths(server, HEALTH));
        if (hasEndpoints) {
            paths.addAll(List.of(health, health + "/**"));
        }
        return paths.stream().map(ProbePaths::normalise).toList();
    }

    /** Spring Boot joins its settings as they are spelt, and tidies the result only when it maps it. */
    private static String normalise(String path) {
        return Arrays.stream(path.split("/")).filter(part -> !part.isEmpty()).collect(joining("/", "/", ""));
    }
}
