package io.fiberboot.benchmarks.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fiberboot.annotation.FiberPriority;
import io.fiberboot.benchmarks.load.LongSteps;
import io.fiberboot.benchmarks.trial.Trial;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** The service. It takes orders from the {@link Load} on its standard input, and ends when that does. */
@EnableAutoConfiguration
@Import({Shop.Endpoints.class, AdaptiveLimit.class})
public class Shop {
    /** Begins each line that is meant for the load. */
    static final String ANSWER = "> ";

    private static final List<Work> MIX = List.of(Work.COMPUTE, Work.DATABASE, Work.UPSTREAM);

    private static volatile @Nullable Bulkhead bulkhead;

    /** While this is set, bulk requests return at once, so that one trial's backlog does not delay the next. */
    private static volatile boolean dropping;

    /** What a quote is answered with. */
    public record Quote(int id, int cents) {}

    @RestController
    static class Endpoints {
        private final JdbcClient jdbc;
        private final AtomicInteger mixed = new AtomicInteger();

        Endpoints(JdbcClient jdbc) {
            this.jdbc = jdbc;
            jdbc.sql("create table if not exists fiber_price (id int primary key, cents int)")
                    .update();
            jdbc.sql("insert into fiber_price select x, x from generate_series(1, 100) x on conflict do nothing")
                    .update();
        }

        @GetMapping("/quotes/{id}")
        Quote quote(@PathVariable int id) {
            return new Quote(
                    id,
                    jdbc.sql("select cents from fiber_price where id = ?")
                            .param(id)
                            .query(Integer.class)
                            .single());
        }

        @GetMapping("/reports/{work}")
        @FiberPriority(-10)
        String report(@PathVariable Work work) throws Exception {
            Bulkhead limit = bulkhead;
            return limit == null ? perform(work) : limit.executeCallable(() -> perform(work));
        }

        private String perform(Work work) throws Exception {
            if (!dropping) {
                switch (work) {
                    case COMPUTE -> LongSteps.JACKSON.bulkStep(RandomGenerator.getDefault());
                    case DATABASE ->
                        jdbc.sql("select pg_sleep(?)")
                                .param(Work.HOLD_MILLIS / 1e3)
                                .query(_ -> {});
                    case UPSTREAM -> Thread.sleep(Work.UPSTREAM_MILLIS);
                    case MIXED -> perform(MIX.get(mixed.getAndIncrement() % MIX.size()));
                }
            }
            return "done";
        }
    }

    public static void main(String[] arguments) {
        Trial.runAndExit(() -> {
            ConfigurableApplicationContext context = new SpringApplicationBuilder(Shop.class)
                    .properties(
                            "server.address=127.0.0.1",
                            "server.port=0",
                            "server.shutdown=immediate",
                            "spring.main.banner-mode=off",
                            "spring.datasource.url=" + System.getenv(Load.URL),
                            "management.endpoint.health.probes.enabled=true")
                    .run(arguments);
            System.out.println(ANSWER + context.getEnvironment().getProperty("local.server.port"));
            BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String order = orders.readLine(); order != null; order = orders.readLine()) {
                System.out.println(ANSWER + obey(order));
            }
        });
    }

    private static long obey(String order) {
        switch (order) {
            case "drop" -> dropping = true;
            case "heap" -> {
                System.gc();
                return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
            }
            default -> serve(Integer.parseInt(order));
        }
        return 0;
    }

    /** Takes the size of the bulkhead, or 0 for none. */
    private static void serve(int size) {
        BulkheadConfig.Builder waiting = BulkheadConfig.custom().maxWaitDuration(Duration.ofMinutes(10));
        bulkhead = size == 0
                ? null
                : Bulkhead.of("reports", waiting.maxConcurrentCalls(size).build());
        dropping = false;
    }
}
