package io.fiberboot.benchmarks.spring;

import io.fiberboot.benchmarks.trial.Trial;
import io.fiberboot.internal.context.CallerContext;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.concurrent.Executor;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.actuate.autoconfigure.metrics.MetricsAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.observation.ObservationAutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** An application with both annotations. Its executors propagate context with the very object that fibers use. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration(
        exclude = {DataSourceAutoConfiguration.class, MetricsAutoConfiguration.class, ObservationAutoConfiguration.class
        })
@EnableAsync
@Import(Calls.class)
public class Application {
    /** How many exports may run at once, wherever there is a limit. */
    public static final int EXPORTS_AT_ONCE = 3;

    /** Starts the application, with properties in the form {@code name=value}. */
    public static ConfigurableApplicationContext start(String... properties) {
        return new SpringApplicationBuilder(Application.class)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .properties(
                        "fiber.schedulers.default.threads=" + Trial.threads(),
                        "fiber.schedulers.default.groups.exports.max-concurrency=" + EXPORTS_AT_ONCE)
                .properties(properties)
                .run();
    }

    @Bean
    @ConditionalOnProperty("meters")
    MeterRegistry meterRegistry() {
        return new SimpleMeterRegistry();
    }

    @Bean
    Executor virtualThreads(CallerContext context) {
        SimpleAsyncTaskExecutor executor = new SimpleAsyncTaskExecutor();
        executor.setVirtualThreads(true);
        executor.setTaskDecorator(context::apply);
        return executor;
    }

    @Bean
    ThreadPoolTaskExecutor pool(CallerContext context) {
        return newPool(Trial.threads(), context);
    }

    @Bean
    ThreadPoolTaskExecutor exportPool(CallerContext context) {
        return newPool(EXPORTS_AT_ONCE, context);
    }

    private static ThreadPoolTaskExecutor newPool(int threads, CallerContext context) {
        ThreadPoolTaskExecutor executor = new ThreadPoolTaskExecutor();
        executor.setCorePoolSize(threads);
        executor.setTaskDecorator(context::apply);
        return executor;
    }
}
