package io.fiberboot.benchmarks.overload;

import static org.springframework.web.bind.annotation.RequestMethod.GET;
import static org.springframework.web.bind.annotation.RequestMethod.POST;

import io.fiberboot.annotation.FiberPriority;
import io.fiberboot.benchmarks.service.AdaptiveLimit;
import io.fiberboot.benchmarks.service.Labour;
import io.fiberboot.benchmarks.service.Setup;
import io.fiberboot.benchmarks.service.Shop;
import io.fiberboot.benchmarks.trial.Trial;
import io.github.resilience4j.bulkhead.BulkheadFullException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.QoSHandler;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.embedded.jetty.JettyServletWebServerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** The service, with an endpoint for each {@link Kind} and a light one beside them. */
@EnableAutoConfiguration
@Import({Desk.Endpoints.class, Labour.class, AdaptiveLimit.class})
public class Desk {
    static final String LOOKUP = "/lookup";

    /** A burst would overflow the default, and the kernel's retries would be all that is measured. */
    private static final int ACCEPT_QUEUE = 1_000;

    @RestController
    @RequestMapping(method = {GET, POST})
    static class Endpoints {
        private final JdbcTemplate jdbc;
        private final Labour labour;

        /** What the peers have in place of the group. */
        private final Semaphore places = new Semaphore(Kind.GROUP.places, true);

        Endpoints(JdbcTemplate jdbc, Labour labour) {
            this.jdbc = jdbc;
            this.labour = labour;
        }

        @RequestMapping(LOOKUP)
        String lookup() {
            jdbc.execute("select 1");
            return "done";
        }

        @RequestMapping("/bulk/compute")
        String compute(@RequestBody(required = false) String order) throws Exception {
            return labour.inBulkhead(() -> labour.compute(Kind.COMPUTE.millis));
        }

        @RequestMapping("/bulk/background")
        @FiberPriority(-10)
        String background() throws Exception {
            return labour.inBulkhead(() -> labour.compute(Kind.BACKGROUND.millis));
        }

        @RequestMapping("/bulk/connection")
        String connection(@RequestBody(required = false) String order) throws Exception {
            return labour.inBulkhead(() -> labour.holdConnection(Kind.CONNECTION.millis));
        }

        @RequestMapping("/bulk/group")
        @FiberPriority(group = "desk")
        String group(@RequestBody(required = false) String order) throws Exception {
            return labour.inBulkhead(() -> {
                places.acquire();
                try {
                    return labour.sleep(Kind.GROUP.millis);
                } finally {
                    places.release();
                }
            });
        }

        @ExceptionHandler(BulkheadFullException.class)
        ResponseEntity<String> refuse() {
            return ResponseEntity.status(HttpStatus.SERVICE_UNAVAILABLE).body("full");
        }
    }

    /** How long a request may wait in a bulkhead or a {@code QoSHandler}: a tenth of its client's timeout. */
    static Duration longestWait() {
        return Trial.scaled(0.1);
    }

    @Bean
    @ConditionalOnProperty("qos-handler")
    JettyServletWebServerFactory jetty() {
        JettyServletWebServerFactory factory = new JettyServletWebServerFactory();
        factory.addServerCustomizers(Desk::limitEachEndpoint);
        return factory;
    }

    private static void limitEachEndpoint(Server server) {
        server.getBean(ServerConnector.class).setAcceptQueueSize(ACCEPT_QUEUE);
        for (Kind kind : Kind.values()) {
            QoSHandler limit = new QoSHandler(server.getHandler());
            limit.includePath(kind.path);
            limit.setMaxRequestCount(kind.places);
            limit.setMaxSuspend(longestWait());
            server.setHandler(limit);
        }
    }

    /** Takes a {@link Setup}. */
    public static void main(String[] arguments) {
        SpringApplicationBuilder application = new SpringApplicationBuilder(Desk.class)
                .properties(
                        "fiber.schedulers.default.groups.desk.max-concurrency=" + Kind.GROUP.places,
                        "server.tomcat.accept-count=" + ACCEPT_QUEUE,
                        "logging.level.org.apache=off",
                        "logging.level.org.eclipse.jetty=off",
                        "logging.level.org.springframework.web=off");
        Trial.runAndExit(() -> Shop.serve(application, Setup.valueOf(arguments[0])));
    }
}
