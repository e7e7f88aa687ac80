package io.fiberboot.benchmarks.incidents;

import io.fiberboot.benchmarks.trial.ServerProcess;
import io.fiberboot.benchmarks.trial.Trial;
import io.fiberboot.web.FiberRequestClassifier;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** The application. Its JVM starts and stops instances as its standard input says, and ends when that does. */
@EnableAutoConfiguration
@Import({Endpoints.class, Endpoints.Calls.class, Streams.class, Outgoing.class, Outgoing.Called.class})
public class Store {
    /** Begins the order to stop the instance on a port. Any other order is the settings of an instance to start. */
    static final String STOP = "stop";

    @Bean
    @ConditionalOnProperty("store.tenants")
    FiberRequestClassifier byTenant() {
        return (request, proposed) -> proposed.withTenant(request.getParameter("tenant"));
    }

    /** Takes as long as looking up a token, during which nobody knows the request's tenant. */
    @Bean
    @ConditionalOnProperty("store.tenants")
    Filter login() {
        return (request, response, chain) -> {
            Trial.sleepUntil(System.nanoTime() + Duration.ofMillis(20).toNanos());
            chain.doFilter(request, response);
        };
    }

    /** What a service without the starter would refuse requests with. */
    @Bean
    @ConditionalOnProperty("store.semaphore")
    Filter semaphore(@Value("${store.semaphore}") int permits) {
        Semaphore places = new Semaphore(permits);
        return (request, response, chain) -> {
            if (!places.tryAcquire()) {
                ((HttpServletResponse) response).setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
                return;
            }
            try {
                chain.doFilter(request, response);
            } finally {
                places.release();
            }
        };
    }

    public static void main(String[] arguments) {
        Map<Integer, ConfigurableApplicationContext> instances = new HashMap<>();
        Trial.runAndExit(() -> ServerProcess.obey(order -> {
            if (order.getFirst().equals(STOP)) {
                Optional.ofNullable(instances.remove(Integer.valueOf(order.get(1))))
                        .ifPresent(ConfigurableApplicationContext::close);
                return 0;
            }
            ConfigurableApplicationContext instance = start(order.toArray(String[]::new));
            int port = instance.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
            instances.put(port, instance);
            return port;
        }));
    }

    private static ConfigurableApplicationContext start(String[] settings) {
        ConfigurableApplicationContext instance = new SpringApplicationBuilder(Store.class)
                .registerShutdownHook(false)
                .properties(
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "server.shutdown=immediate",
                        // A burst would overflow the default, and the kernel's retries would be all that is measured.
                        "server.tomcat.accept-count=1000",
                        "spring.main.banner-mode=off",
                        "logging.level.org.apache=off",
                        "logging.level.org.springframework.web=off",
                        "logging.level.org.springframework.jdbc=off",
                        "logging.level.com.zaxxer=off")
                .properties(settings)
                .run();
        // Or this incident would pay for collecting the last one's context.
        System.gc();
        return instance;
    }
}
