package io.fiberboot.annotation;

import static io.fiberboot.annotation.Contexts.PATIENCE;
import static io.fiberboot.annotation.Contexts.fibers;
import static io.fiberboot.annotation.Contexts.where;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.fiber.ThisFiber;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.aspectj.lang.JoinPoint;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;

/** Advice that proceeds on a thread of its own. */
class ContinuationTest {
    private final CompletableFuture<Void> hop = new CompletableFuture<>();
    private final ApplicationContextRunner runner = fibers().withPropertyValues(
                    "fiber.schedulers.default.groups.single.max-concurrency=1")
            .withBean(Hopping.class, hop)
            .withBean(Auditing.class)
            .withBean(Service.class);

    @Retention(RetentionPolicy.RUNTIME)
    @interface Later {}

    @Retention(RetentionPolicy.RUNTIME)
    @interface Elsewhere {}

    @Aspect
    @Order(1)
    static class Hopping {
        private final CompletableFuture<Void> hop;

        Hopping(CompletableFuture<Void> hop) {
            this.hop = hop;
        }

        /** Proceeds on the thread that completes the future. */
        @Around("@annotation(io.fiberboot.annotation.ContinuationTest.Later)")
        Object later(ProceedingJoinPoint call) {
            return hop.thenCompose(_ -> (CompletionStage<?>) proceed(call));
        }

        /** Proceeds on a new thread, and waits for the result. */
        @Around("@annotation(io.fiberboot.annotation.ContinuationTest.Elsewhere)")
        Object elsewhere(ProceedingJoinPoint call) throws Throwable {
            try {
                Object result = CompletableFuture.supplyAsync(
                                () -> proceed(call), task -> Thread.ofPlatform().start(task))
                        .get();
                return result instanceof Future<?> future ? CompletableFuture.completedFuture(future.get()) : result;
            } catch (ExecutionException e) {
                throw e.getCause();
            }
        }

        private static Object proceed(ProceedingJoinPoint call) {
            try {
                return call.proceed();
            } catch (Throwable failure) {
                throw new CompletionException(failure);
            }
        }
    }

    @Aspect
    @Order(2)
    static class Auditing {
        final List<String> seen = new CopyOnWriteArrayList<>();

        @Before("@annotation(annotation)")
        void audit(JoinPoint call, FiberAsync annotation) {
            seen.add(call.getSignature().getName() + " on " + where());
        }
    }

    static class Service {
        @FiberAsync(priority = 3, group = "single")
        @Later
        public CompletableFuture<Object> later(Callable<Object> work) throws Exception {
            return CompletableFuture.completedFuture(work.call());
        }

        @FiberAsync(priority = 3, group = "single")
        @Elsewhere
        public CompletableFuture<Object> awaited(Callable<Object> work) throws Exception {
            return CompletableFuture.completedFuture(work.call());
        }

        @FiberAsync(priority = 3, group = "single")
        @Elsewhere
        public void awaitedQuietly(Callable<Object> work) throws Exception {
            work.call();
        }
    }

    private static String place() {
        Fiber<?> fiber = ThisFiber.current().orElseThrow();
        return fiber.name() + " at " + fiber.properties().getPriority() + " for " + MDC.get("request");
    }

    private static Fiber<Object> waitingForTheHop(ApplicationContext context, Callable<Object> work) throws Exception {
        try (var _ = MDC.putCloseable("request", "r1")) {
            Fiber<Object> call = (Fiber<Object>) context.getBean(Service.class).later(work);
            await().atMost(PATIENCE).until(() -> call.fiberState() == FiberState.ENDED);
            return call;
        }
    }

    @Test
    void laterAdviceAndTheBodyRunOnAFiberWithThePromotedPriorityAndTheContext() {
        runner.run(context -> {
            Fiber<Object> call = waitingForTheHop(context, ContinuationTest::place);
            call.promote(9);
            hop.complete(null);

            assertThat(call.get()).isEqualTo("Service.later at 9 for r1");
            assertThat(context.getBean(Auditing.class).seen).containsExactly("later on default");
        });
    }

    @Test
    void callThatWasCancelledBeforeTheHopDoesNotStart() {
        AtomicBoolean ran = new AtomicBoolean();
        runner.run(context -> {
            assertThat(waitingForTheHop(context, () -> ran.getAndSet(true)).cancel(true))
                    .isTrue();
            hop.complete(null);
        });
        assertThat(ran).isFalse();
    }

    @Test
    void cancellingAParentReachesTheChildThatItReturnedAfterTheChildsHop() {
        CountDownLatch reached = new CountDownLatch(1);
        CompletableFuture<Fiber<Object>> child = new CompletableFuture<>();
        runner.run(context -> {
            Fiber<Object> parent = context.getBean(FiberManager.class).fiber().spawnChained(() -> {
                child.complete(waitingForTheHop(context, () -> {
                    reached.countDown();
                    return new CompletableFuture<>().get();
                }));
                return child.join();
            });
            parent.terminated().get();
            hop.complete(null);
            reached.await();

            assertThat(parent.cancel(true)).isTrue();

            assertThat(child.join()).isCancelled();
            assertThat(child.join().terminated()).succeedsWithin(PATIENCE);
        });
    }

    @Test
    void callHasNotTerminatedWhileTheAdviceMayStillProceed() {
        CountDownLatch reached = new CountDownLatch(1);
        CompletableFuture<Object> release = new CompletableFuture<>();
        runner.run(context -> {
            Fiber<Object> call = waitingForTheHop(context, () -> {
                reached.countDown();
                return release.join();
            });
            CompletableFuture<?> terminated = call.terminated();
            hop.complete(null);
            reached.await();

            call.cancel(true);

            assertThat(terminated).isNotDone();
            release.complete("over");
            assertThat(terminated).succeedsWithin(PATIENCE);
        });
    }

    @Test
    void sealAfterTheHopKeepsATimeoutOut() {
        CountDownLatch sealed = new CountDownLatch(1);
        CompletableFuture<Object> release = new CompletableFuture<>();
        runner.run(context -> {
            Fiber<Object> call = waitingForTheHop(context, () -> {
                ThisFiber.seal();
                sealed.countDown();
                return release.join();
            });
            hop.complete(null);
            sealed.await();

            assertThat(call.completeExceptionally(new TimeoutException())).isFalse();

            release.complete("committed");
            assertThat(call.get()).isEqualTo("committed");
        });
    }

    @Test
    void customizerSetsUpTheContinuationInTheCallersContext() {
        List<String> customized = new CopyOnWriteArrayList<>();
        runner.withBean(FiberPropertiesCustomizer.class, () -> (_, _) -> customized.add(MDC.get("request")))
                .run(context -> {
                    Fiber<Object> call = waitingForTheHop(context, () -> "done");
                    hop.complete(null);
                    call.get();
                });
        assertThat(customized).containsExactly("r1", "r1");
    }

    @Test
    void adviceThatWaitsForItsThreadDoesNotDeadlockOnTheGroup() {
        runner.run(context -> {
            try (var _ = MDC.putCloseable("request", "r1")) {
                assertThat(context.getBean(Service.class)
                                .awaited(ContinuationTest::place)
                                .get())
                        .isEqualTo("Service.awaited at 3 for r1");
                assertThat(context.getBean(Service.class)
                                .awaited(() -> ThisFiber.current().orElseThrow().group())
                                .get())
                        .isEqualTo("single");
            }
        });
    }

    @Test
    void failureOfAVoidMethodReachesTheHandlerOnce() {
        RecordingHandler handler = new RecordingHandler();
        runner.withBean(RecordingHandler.class, () -> handler)
                .run(context -> context.getBean(Service.class).awaitedQuietly(() -> {
                    throw new IOException(place());
                }));
        assertThat(handler.reports)
                .singleElement()
                .satisfies(report -> assertThat(report.failure())
                        .isInstanceOf(IOException.class)
                        .hasMessage("Service.awaitedQuietly at 3 for null"));
    }

    @Test
    void cancelledCallKeepsItsPlaceInTheGroupUntilTheBodyHasEnded() {
        CountDownLatch reached = new CountDownLatch(1);
        CompletableFuture<Void> release = new CompletableFuture<>();
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            Fiber<Object> stubborn = (Fiber<Object>) service.awaited(() -> {
                reached.countDown();
                return release.join();
            });
            reached.await();
            Fiber<Object> next = (Fiber<Object>) service.awaited(release::isDone);
            stubborn.cancel(true);
            await().atMost(PATIENCE)
                    .until(() -> stubborn.fiberState() != FiberState.RUNNING
                            && stubborn.stackTrace().stream()
                                    .noneMatch(frame -> frame.getMethodName().equals("elsewhere")));

            assertThat(next.fiberState()).isEqualTo(FiberState.ADMITTING);
            release.complete(null);
            assertThat(next.get()).isEqualTo(true);
        });
    }

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    static class Caching {
        @Bean
        CacheManager cacheManager() {
            return new ConcurrentMapCacheManager();
        }
    }

    static class Reports {
        @FiberAsync(priority = 3)
        @Cacheable(cacheNames = "reports", sync = true)
        public CompletableFuture<String> report() {
            return CompletableFuture.completedFuture(place());
        }
    }

    @Test
    void synchronizedCacheThatLoadsOnTheCommonPoolGetsAFiberToo() {
        fibers().withUserConfiguration(Caching.class)
                .withBean(Reports.class)
                .run(context -> assertThat(
                                context.getBean(Reports.class).report().get())
                        .isEqualTo("Reports.report at 3 for null"));
    }
}
