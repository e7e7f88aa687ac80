package io.fiberboot.clients;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.concurrent.Deadlines;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.web.client.RestClient;

/** The calling application. */
final class Service implements AutoCloseable {
    final ConfigurableApplicationContext context;

    @EnableAutoConfiguration
    @Import(Calls.class)
    static class Plain {}

    static class Calls {
        @FiberAsync(priorityExpression = "#priority")
        Fiber<Object> run(int priority, Callable<?> body) throws Exception {
            return Fiber.completed(body.call());
        }
    }

    Service(Class<?> configuration, String... settings) {
        context = new SpringApplicationBuilder(Plain.class, configuration)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .properties("spring.cloud.compatibility-verifier.enabled=false")
                .properties(settings)
                .run();
    }

    Fiber<Object> call(int priority, Callable<?> body) throws Exception {
        return context.getBean(Calls.class).run(priority, body);
    }

    /** Gives a call a deadline as a request's header does, so that nothing cancels it. */
    static Callable<Object> within(Duration time, Callable<?> body) {
        return () -> {
            Caller.requeueWith(Caller.attributes().withDeadline(Deadlines.after(time)), false);
            return body.call();
        };
    }

    RestClient restClient() {
        return context.getBean(RestClient.Builder.class).build();
    }

    MeterRegistry meters() {
        return context.getBean(MeterRegistry.class);
    }

    int waiting() {
        return (int) meters().get("fiber.http.waiting").gauges().stream()
                .mapToDouble(gauge -> gauge.value())
                .sum();
    }

    @Override
    public void close() {
        context.close();
    }
}
