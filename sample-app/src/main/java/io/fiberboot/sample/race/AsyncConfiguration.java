package io.fiberboot.sample.race;

import java.util.concurrent.Executor;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.VirtualThreadTaskExecutor;
import org.springframework.scheduling.annotation.EnableAsync;

/** Sets up {@code @Async} for the comparison. Fibers need none of this. */
@Configuration(proxyBeanMethods = false)
@EnableAsync(proxyTargetClass = true)
class AsyncConfiguration {
    @Bean(defaultCandidate = false)
    Executor virtualThreads() {
        return new VirtualThreadTaskExecutor("async-");
    }
}
