package io.fiberboot.benchmarks.service;

import io.fiberboot.annotation.FiberPriority;
import io.fiberboot.benchmarks.load.LongSteps;
import io.fiberboot.benchmarks.trial.ServerProcess;
import io.fiberboot.benchmarks.trial.Trial;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.random.RandomGenerator;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** The service, which takes orders from the {@link Load}. */
@EnableAutoConfiguration
@Import({Shop.Endpoints.class, Labour.class, AdaptiveLimit.class})
public class Shop {
    /** The one quote that takes long to compute. */
    static final int DEAR_QUOTE = 100;

    private static final List<Work> MIX = List.of(Work.COMPUTE, Work.DATABASE, Work.UPSTREAM);

    /** What a quote is answered with. */
    public record Quote(int id, int cents) {}

    @RestController
    static class Endpoints {
        private final JdbcClient jdbc;
        private final Labour labour;
        private final AtomicInteger turn = new AtomicInteger();

        Endpoints(JdbcClient jdbc, Labour labour) {
            this.jdbc = jdbc;
            this.labour = labour;
            jdbc.sql("create table if not exists fiber_price (id int primary key, cents int)")
                    .update();
            jdbc.sql("insert into fiber_price select x, x from generate_series(1, 100) x on conflict do nothing")
                    .update();
        }

        @GetMapping("/quotes/{id}")
        Quote quote(@PathVariable int id) {
            if (id == DEAR_QUOTE) {
                labour.compute(Work.OWN_ENDPOINT.burnMillis());
            }
            return new Quote(
                    id,
                    jdbc.sql("select cents from fiber_price where id = ?")
                            .param(id)
                            .query(Integer.class)
                            .single());
        }

        @GetMapping("/bulk/marked/{work}")
        @FiberPriority(-10)
        String marked(@PathVariable Work work) throws Exception {
            return plain(work);
        }

        @GetMapping("/bulk/plain/{work}")
        String plain(@PathVariable Work work) throws Exception {
            return labour.inBulkhead(() -> perform(work));
        }

        private String perform(Work work) throws IOException, InterruptedException {
            return switch (work) {
                case COMPUTE -> {
                    LongSteps.JACKSON.bulkStep(RandomGenerator.getDefault());
                    yield "done";
                }
                case DATABASE -> labour.holdConnection(Work.HOLD_MILLIS);
                case UPSTREAM -> labour.sleep(Work.UPSTREAM_MILLIS);
                case MIXED -> perform(MIX.get(turn.getAndIncrement() % MIX.size()));
                case SHORT_COMPUTE, LONG_COMPUTE, OWN_ENDPOINT -> labour.compute(work.burnMillis());
                case SLOW_DATABASE -> labour.holdConnection(Work.HOLD_MILLIS * (1 + 3 * turn.getAndIncrement() % 10));
            };
        }
    }

    /** Runs an application that has a {@link Labour}, with what all set-ups have in common, and obeys orders. */
    public static void serve(SpringApplicationBuilder application, Setup setup) throws IOException {
        ApplicationContext context = application
                .properties(
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "server.shutdown=immediate",
                        "spring.main.banner-mode=off",
                        "spring.datasource.url=" + System.getenv(Load.URL),
                        "management.endpoint.health.probes.enabled=true")
                .run(setup.settings.toArray(String[]::new));
        ServerProcess.obey(order -> obey(order, context));
    }

    /** Takes a {@link Setup} and the number of {@link LightRoutes}. */
    public static void main(String[] arguments) {
        Trial.runAndExit(() -> {
            Class<?> routes = LightRoutes.controller(Integer.parseInt(arguments[1]));
            serve(new SpringApplicationBuilder(Shop.class, routes), Setup.valueOf(arguments[0]));
        });
    }

    private static long obey(List<String> order, ApplicationContext context) {
        Labour labour = context.getBean(Labour.class);
        switch (order.getFirst()) {
            case "port" -> {
                return context.getEnvironment().getRequiredProperty("local.server.port", Long.class);
            }
            case "burnt" -> {
                return labour.burntMillis();
            }
            case "dropped" -> {
                return labour.dropped();
            }
            case "processor" -> {
                return ProcessHandle.current()
                        .info()
                        .totalCpuDuration()
                        .orElseThrow()
                        .toNanos();
            }
            case "heap" -> {
                System.gc();
                return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
            }
            case "drop" -> labour.drop();
            case "stall" -> labour.stall(Duration.parse(order.get(1)));
            case "serve" -> {
                int limit = Integer.parseInt(order.get(1));
                AdaptiveLimit limiter =
                        context.getBeanProvider(AdaptiveLimit.class).getIfAvailable();
                if (limiter != null) {
                    limiter.restart(limit);
                }
                Duration patience = order.size() > 2 ? Duration.parse(order.get(2)) : Duration.ofMinutes(10);
                labour.resume(limiter == null ? limit : 0, patience);
            }
            default -> throw new IllegalArgumentException("There is no order " + order);
        }
        return 0;
    }
}
