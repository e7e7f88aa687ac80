package io.fiberboot.annotation;

import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.autoconfigure.FiberAutoConfiguration;
import io.fiberboot.testing.ForkedJvm;
import java.io.File;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

class BareClassPathTest {
    private static final Pattern OPTIONAL =
            Pattern.compile("spring-(tx|jdbc|security)|aspectjweaver|reactor-core|HikariCP");

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    static class Caching {
        @Bean
        CacheManager cacheManager() {
            return new ConcurrentMapCacheManager();
        }
    }

    static class Service {
        @FiberAsync(afterCommit = true)
        @Cacheable(cacheNames = "names", sync = true)
        public CompletableFuture<String> name() {
            return CompletableFuture.completedFuture(Thread.currentThread().getName());
        }
    }

    static final class Probe {
        public static void main(String[] args) {
            new ApplicationContextRunner()
                    .withConfiguration(AutoConfigurations.of(FiberAutoConfiguration.class))
                    .withUserConfiguration(Caching.class)
                    .withBean(Service.class)
                    .run(context -> System.out.println(
                            "ran on " + context.getBean(Service.class).name().get()));
        }
    }

    /** The jars really are missing. A filtering class loader would not fool the linker. */
    @Test
    void callWithOtherAdviceNeedsNeitherTransactionsNorAspectJ() throws Exception {
        List<String> classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !OPTIONAL.matcher(new File(entry).getName()).lookingAt())
                .toList();

        assertThat(ForkedJvm.run(Probe.class, "-cp", String.join(File.pathSeparator, classPath)))
                .contains("ran on Service.name");
    }
}
