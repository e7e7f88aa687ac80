package io.fiberboot.benchmarks.incidents;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fiberboot.benchmarks.trial.Trial;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.Map;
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
    /** Begins an order that has settings between tabs. Any other order is the port of an instance to stop. */
    static final String START = "start ";

    /** Begins the line with the port that an order was about. */
    static final String ANSWER = "> ";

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
        Trial.runAndExit(() -> {
            Map<Integer, ConfigurableApplicationContext> instances = new HashMap<>();
            BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String order; (order = orders.readLine()) != null; ) {
                int port;
                if (order.startsWith(START)) {
                    ConfigurableApplicationContext instance =
                            start(order.substring(START.length()).split("\t", -1));
                    port = instance.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
                    instances.put(port, instance);
                } else {
                    port = Integer.parseInt(order);
                    ConfigurableApplicationContext instance = instances.remove(port);
                    if (instance != null) {
                        instance.close();
                    }
                }
                System.out.println(ANSWER + port);
            }
        });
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
