package io.fiberboot.libraries;

import static io.fiberboot.libraries.Fixtures.PATIENCE;
import static io.fiberboot.libraries.Fixtures.cancelAndAwait;
import static io.fiberboot.libraries.Fixtures.fibers;
import static io.fiberboot.libraries.Fixtures.insert;
import static io.fiberboot.libraries.Fixtures.rows;
import static io.fiberboot.libraries.Fixtures.swallowInterrupt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.libraries.Fixtures.Place;
import io.github.resilience4j.retry.RetryConfig;
import io.github.resilience4j.retry.RetryRegistry;
import io.github.resilience4j.retry.annotation.Retry;
import io.github.resilience4j.spring6.fallback.FallbackDecorators;
import io.github.resilience4j.spring6.fallback.FallbackExecutor;
import io.github.resilience4j.spring6.retry.configure.RetryAspect;
import io.github.resilience4j.spring6.retry.configure.RetryConfigurationProperties;
import io.github.resilience4j.spring6.spelresolver.SpelResolver;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.transaction.annotation.Transactional;

class Resilience4jTest extends RetryContract {

    @Configuration(proxyBeanMethods = false)
    static class Library {
        @Bean
        RetryRegistry retries() {
            return RetryRegistry.of(Map.of(
                    "quick",
                            RetryConfig.custom()
                                    .waitDuration(Duration.ofMillis(1))
                                    .build(),
                    "slow",
                            RetryConfig.custom()
                                    .waitDuration(Duration.ofHours(1))
                                    .build()));
        }

        @Bean
        RetryAspect retryAspect(RetryRegistry retries) {
            SpelResolver literal = (_, _, text) -> text;
            FallbackExecutor fallbacks = new FallbackExecutor(literal, new FallbackDecorators(List.of()));
            return new RetryAspect(new RetryConfigurationProperties(), retries, List.of(), fallbacks, literal, null);
        }
    }

    static class Service implements Retrying {
        @Override
        @FiberAsync
        @Retry(name = "quick")
        public Future<Object> quickly(Callable<Object> work) throws Exception {
            return Fiber.completed(work.call());
        }

        @Override
        @FiberAsync
        @Retry(name = "slow")
        public Future<Object> slowly(Callable<Object> work) throws Exception {
            return Fiber.completed(work.call());
        }

        @Override
        @FiberAsync
        @Retry(name = "slow")
        @Transactional
        public Future<Object> slowlyInTransaction(Callable<Object> work) throws Exception {
            return Fiber.completed(work.call());
        }
    }

    static class RetryingClient implements Client {
        @Override
        @Retry(name = "slow")
        public Object slowly(Callable<Object> work) throws Exception {
            return work.call();
        }
    }

    @Override
    protected ApplicationContextRunner withLibrary(ApplicationContextRunner runner) {
        return runner.withUserConfiguration(Library.class)
                .withBean(Service.class)
                .withBean(RetryingClient.class);
    }

    /** For a stage, Resilience4j makes the later attempts on a pool of its own. */
    static class StageService {
        @FiberAsync(priority = 7, group = "single")
        @Retry(name = "quick")
        @Transactional
        public CompletableFuture<Object> run(Callable<Object> work) {
            try {
                return CompletableFuture.completedFuture(work.call());
            } catch (Exception e) {
                return CompletableFuture.failedFuture(new IllegalStateException(e));
            }
        }
    }

    private final ApplicationContextRunner stages = fibers().withUserConfiguration(
                    Fixtures.Transactions.class, Library.class)
            .withBean(StageService.class);

    @Test
    void everyAttemptAtAStageRunsOnAFiberOfTheCallInATransactionOfItsOwn() {
        List<Place> places = new CopyOnWriteArrayList<>();
        stages.run(context -> {
            try (var _ = MDC.putCloseable("request", "r1")) {
                CompletableFuture<Object> call = context.getBean(StageService.class)
                        .run(() -> {
                            insert(context);
                            places.add(Place.ofCaller());
                            if (places.size() < 3) {
                                throw new IOException("not yet");
                            }
                            return "third";
                        });
                assertThat(call.get()).isEqualTo("third");
            }
            assertThat(rows(context)).isOne();
        });
        assertThat(places).hasSize(3).containsOnly(new Place("StageService.run", 7, "single", "r1"));
    }

    @Test
    void cancellationReachesALaterAttemptAndPreventsTheNext() {
        AtomicInteger attempts = new AtomicInteger();
        CountDownLatch reached = new CountDownLatch(1);
        stages.run(context -> {
            CompletableFuture<Object> call = context.getBean(StageService.class).run(() -> {
                insert(context);
                if (attempts.incrementAndGet() == 1) {
                    throw new IOException("not yet");
                }
                swallowInterrupt(reached);
                return "half";
            });
            cancelAndAwait(call, reached);

            var metrics = context.getBean(RetryRegistry.class).retry("quick").getMetrics();
            await().atMost(PATIENCE).until(() -> metrics.getNumberOfFailedCallsWithRetryAttempt() == 1);
            assertThat(rows(context)).isZero();
        });
        assertThat(attempts).hasValue(2);
    }
}
