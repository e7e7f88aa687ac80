package io.fiberboot.libraries;

import static io.fiberboot.libraries.Fixtures.cancelAndAwait;
import static io.fiberboot.libraries.Fixtures.fibers;
import static io.fiberboot.libraries.Fixtures.insert;
import static io.fiberboot.libraries.Fixtures.rows;
import static io.fiberboot.libraries.Fixtures.swallowInterrupt;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.libraries.Fixtures.Place;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.TaskDecorator;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.security.concurrent.DelegatingSecurityContextRunnable;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** After a miss, Spring proceeds on Lettuce's event loop. */
class RedisCacheTest {
    private static final AtomicInteger keys = new AtomicInteger();
    private static RedisServer redis;

    private final ApplicationContextRunner runner = fibers().withUserConfiguration(
                    Fixtures.Transactions.class, Caching.class)
            .withBean(Reports.class);
    private final CountDownLatch reached = new CountDownLatch(1);

    @BeforeAll
    static void startRedis() throws IOException {
        redis = new RedisServer();
    }

    @AfterAll
    static void stopRedis() throws IOException {
        redis.close();
    }

    /** The cache comes first, so the transaction too begins after the miss. */
    @Configuration(proxyBeanMethods = false)
    @EnableCaching(order = 0)
    static class Caching {
        @Bean
        LettuceConnectionFactory connections() {
            return new LettuceConnectionFactory(RedisServer.HOST, redis.port);
        }

        @Bean
        RedisCacheManager cacheManager(RedisConnectionFactory connections) {
            return RedisCacheManager.create(connections);
        }

        /** Its tasks fail if two threads are in one at a time. */
        @Bean
        TaskDecorator security() {
            return DelegatingSecurityContextRunnable::new;
        }
    }

    static class Reports {
        @FiberAsync(priority = 7, group = "single")
        @Cacheable(cacheNames = "reports", key = "#key")
        @Transactional
        public CompletableFuture<String> report(int key, Runnable work) {
            work.run();
            return CompletableFuture.completedFuture("report " + key);
        }

        @FiberAsync(priority = 7, group = "single")
        @Cacheable(cacheNames = "reports", key = "#key", sync = true)
        public CompletableFuture<String> synchronizedReport(int key, Runnable work) {
            work.run();
            return CompletableFuture.completedFuture("report " + key);
        }
    }

    @Test
    void bodyAndItsTransactionRunOnAFiberOfTheCall() {
        List<Place> places = new CopyOnWriteArrayList<>();
        runner.run(context -> {
            Runnable work = () -> {
                assertThat(TransactionSynchronizationManager.isActualTransactionActive())
                        .isTrue();
                places.add(Place.ofCaller());
            };
            try (var _ = MDC.putCloseable("request", "r1")) {
                for (int round = 0; round < 200; round++) {
                    int key = keys.incrementAndGet();
                    assertThat(context.getBean(Reports.class).report(key, work).get())
                            .isEqualTo("report " + key);
                }
            }
        });
        assertThat(places).hasSize(200).containsOnly(new Place("Reports.report", 7, "single", "r1"));
    }

    @Test
    void groupLimitsTheBodies() {
        AtomicInteger running = new AtomicInteger();
        runner.run(context -> {
            Runnable work = () -> {
                assertThat(running.incrementAndGet()).isOne();
                insert(context);
                ThisFiber.yieldNow();
                running.decrementAndGet();
            };
            List<CompletableFuture<String>> calls = IntStream.range(0, 100)
                    .mapToObj(_ -> context.getBean(Reports.class).report(keys.incrementAndGet(), work))
                    .toList();
            calls.forEach(CompletableFuture::join);
            assertThat(rows(context)).isEqualTo(100);
        });
    }

    @Test
    void cancelledCallCommitsAndCachesNothing() {
        runner.run(context -> {
            Reports reports = context.getBean(Reports.class);
            int key = keys.incrementAndGet();
            Runnable work = () -> {
                insert(context);
                swallowInterrupt(reached);
            };
            cancelAndAwait(reports.report(key, work), reached);
            assertThat(rows(context)).isZero();

            reports.report(key, () -> insert(context)).get();
            assertThat(rows(context)).isOne();
        });
    }

    @Test
    void synchronizedLoadRunsOnAFiberAndIsCached() {
        List<Place> places = new CopyOnWriteArrayList<>();
        runner.run(context -> {
            Reports reports = context.getBean(Reports.class);
            int key = keys.incrementAndGet();
            try (var _ = MDC.putCloseable("request", "r1")) {
                reports.synchronizedReport(key, () -> places.add(Place.ofCaller()))
                        .get();
                assertThat(reports.synchronizedReport(key, () -> places.add(Place.ofCaller()))
                                .get())
                        .isEqualTo("report " + key);
            }
        });
        assertThat(places).containsExactly(new Place("Reports.synchronizedReport", 7, "single", "r1"));
    }
}
