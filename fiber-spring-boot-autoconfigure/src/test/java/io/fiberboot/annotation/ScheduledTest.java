package io.fiberboot.annotation;

import static io.fiberboot.annotation.Contexts.PATIENCE;
import static io.fiberboot.annotation.Contexts.fibers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fiberboot.fiber.ThisFiber;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

class ScheduledTest {
    private final Runs runs = new Runs();
    private final ApplicationContextRunner runner = fibers().withUserConfiguration(Scheduling.class);

    /** Has one thread, as Spring Boot's own has. */
    @Configuration(proxyBeanMethods = false)
    @EnableScheduling
    static class Scheduling {
        @Bean
        ThreadPoolTaskScheduler taskScheduler() {
            return new ThreadPoolTaskScheduler();
        }
    }

    /** Holds each run until it is released. */
    static class Runs {
        final Semaphore started = new Semaphore(0);
        final CompletableFuture<Void> release = new CompletableFuture<>();

        void run() {
            started.release();
            release.join();
        }
    }

    static class FixedDelay {
        private final Runs runs;

        FixedDelay(Runs runs) {
            this.runs = runs;
        }

        @FiberAsync
        @Scheduled(fixedDelay = 1)
        public void run() {
            runs.run();
        }
    }

    static class FixedRate {
        private final Runs runs;

        FixedRate(Runs runs) {
            this.runs = runs;
        }

        /** The run outlasts its timeout, as it ignores the interrupt. */
        @FiberAsync(timeout = "200ms")
        @Scheduled(fixedRate = 1)
        public void run() {
            runs.run();
        }
    }

    private static void awaitTicks(ApplicationContext context, int ticks) {
        var pool = context.getBean(ThreadPoolTaskScheduler.class).getScheduledThreadPoolExecutor();
        long goal = pool.getCompletedTaskCount() + ticks;
        await().atMost(PATIENCE).until(() -> pool.getCompletedTaskCount() >= goal);
    }

    @ParameterizedTest
    @ValueSource(classes = {FixedDelay.class, FixedRate.class})
    void runsDoNotOverlapOrHoldUpTheSchedulersThread(Class<?> job) {
        runner.withBean(job, runs).withBean(RecordingHandler.class).run(context -> {
            runs.started.acquire();
            awaitTicks(context, 400);
            int overlapping = runs.started.availablePermits();
            runs.release.complete(null);

            assertThat(overlapping).isZero();
            runs.started.acquire(2);
        });
    }

    @Test
    void neitherAnotherBeanNorACallFromTheApplicationIsLeftOut() {
        runner.withBean("first", FixedDelay.class, runs)
                .withBean("second", FixedDelay.class, runs)
                .run(context -> {
                    runs.started.acquire(2);
                    context.getBean("first", FixedDelay.class).run();
                    runs.started.acquire();
                    runs.release.complete(null);
                });
    }

    static class Paused {
        private final BlockingQueue<Long> pauses;
        private long ended;

        Paused(BlockingQueue<Long> pauses) {
            this.pauses = pauses;
        }

        @FiberAsync
        @Scheduled(fixedDelayString = "${pause:40ms}")
        public void run() throws InterruptedException {
            if (ended != 0) {
                pauses.add(System.nanoTime() - ended);
            }
            ThisFiber.sleep(Duration.ofMillis(30));
            ended = System.nanoTime();
        }
    }

    @Test
    void fixedDelayIsCountedFromTheEndOfARun() {
        BlockingQueue<Long> pauses = new LinkedBlockingQueue<>();
        runner.withBean(Paused.class, pauses)
                .run(_ -> assertThat(List.of(pauses.take(), pauses.take(), pauses.take()))
                        .allMatch(nanos -> nanos >= Duration.ofMillis(40).toNanos()));
    }

    static class Once {
        private final Runs runs;

        Once(Runs runs) {
            this.runs = runs;
        }

        @FiberAsync
        @Scheduled(fixedDelay = Long.MAX_VALUE)
        public void run() {
            runs.started.release();
        }
    }

    @Test
    void delayThatMeansNeverAgainIsAccepted() {
        runner.withBean(Once.class, runs).run(context -> {
            assertThat(context).hasNotFailed();
            runs.started.acquire();
        });
    }

    static class Failing {
        @FiberAsync
        @Scheduled(fixedDelay = 1)
        public void run() {
            throw new IllegalStateException("broken");
        }
    }

    @Test
    void failedRunIsReportedAndFollowedByTheNext() {
        RecordingHandler handler = new RecordingHandler();
        runner.withBean(Failing.class)
                .withBean(RecordingHandler.class, () -> handler)
                .run(_ -> {
                    assertThat(handler.next().failure()).hasMessage("broken");
                    assertThat(handler.next().failure()).hasMessage("broken");
                });
    }
}
