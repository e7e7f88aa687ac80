package io.fiberboot.libraries;

import static io.fiberboot.libraries.Fixtures.PATIENCE;
import static io.fiberboot.libraries.Fixtures.cancelAndAwait;
import static io.fiberboot.libraries.Fixtures.fibers;
import static io.fiberboot.libraries.Fixtures.swallowInterrupt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.github.benmanes.caffeine.cache.AsyncLoadingCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberState;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.caffeine.CaffeineCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** All who ask Caffeine for one key get the same future. */
class CaffeineTest {
    private final ApplicationContextRunner runner = fibers().withBean(Prices.class);
    private final CompletableFuture<String> answer = new CompletableFuture<>();

    static class Prices {
        @FiberAsync
        public CompletableFuture<String> cached(AsyncLoadingCache<String, String> cache) {
            return cache.get("key");
        }

        @FiberAsync
        public CompletableFuture<String> load(Future<String> answer) throws Exception {
            return CompletableFuture.completedFuture(answer.get());
        }

        @FiberAsync
        @Cacheable(cacheNames = "prices", key = "'key'", sync = true)
        public CompletableFuture<String> loadOnce(Callable<String> work) throws Exception {
            return CompletableFuture.completedFuture(work.call());
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    static class Caching {
        @Bean
        CaffeineCacheManager cacheManager() {
            CaffeineCacheManager manager = new CaffeineCacheManager();
            manager.setAsyncCacheMode(true);
            return manager;
        }
    }

    /** The first caller is the one that began the load. */
    private void assertOthersOutliveTheFirstTwo(Prices prices, AsyncLoadingCache<String, String> cache)
            throws Exception {
        List<Fiber<String>> calls = new ArrayList<>();
        for (int caller = 0; caller < 100; caller++) {
            calls.add((Fiber<String>) prices.cached(cache));
            calls.getLast().terminated().get();
        }
        assertThat(calls.get(0).cancel(true)).isTrue();
        assertThatThrownBy(calls.get(1).orTimeout(1, TimeUnit.MILLISECONDS)::get)
                .hasCauseInstanceOf(TimeoutException.class);

        answer.complete("42");
        assertThat(calls.subList(2, 100)).extracting(Fiber::join).containsOnly("42");
    }

    @Test
    void callerThatCancelsOrTimesOutLeavesTheLoadToTheOthers() {
        runner.run(context -> assertOthersOutliveTheFirstTwo(
                context.getBean(Prices.class), Caffeine.newBuilder().buildAsync((_, _) -> answer)));
    }

    @Test
    void soItDoesWhenTheLoadIsAFiberThatItStarted() {
        runner.run(context -> {
            Prices prices = context.getBean(Prices.class);
            assertOthersOutliveTheFirstTwo(prices, Caffeine.newBuilder().buildAsync((_, _) -> prices.load(answer)));
        });
    }

    @Test
    void anotherCallTakesOverACancelledSynchronizedLoad() {
        CountDownLatch reached = new CountDownLatch(1);
        runner.withUserConfiguration(Caching.class).run(context -> {
            Prices prices = context.getBean(Prices.class);
            CompletableFuture<String> first = prices.loadOnce(() -> {
                swallowInterrupt(reached);
                return "half";
            });
            reached.await();
            Fiber<String> second = (Fiber<String>) prices.loadOnce(() -> "whole");
            await().atMost(PATIENCE).until(() -> second.fiberState() == FiberState.BLOCKED);

            cancelAndAwait(first, reached);
            assertThat(second.get()).isEqualTo("whole");
        });
    }
}
