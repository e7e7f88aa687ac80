package io.fiberboot.autoconfigure;

import static io.fiberboot.annotation.Contexts.PATIENCE;
import static io.fiberboot.annotation.Contexts.fibers;
import static io.fiberboot.annotation.Contexts.here;
import static io.fiberboot.annotation.Contexts.sleepForEver;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.annotation.RecordingHandler;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.scheduler.Scheduler;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.util.ReflectionUtils;

class LifecycleTest {
    private final ApplicationContextRunner runner = fibers().withBean(Service.class)
            .withPropertyValues(
                    "fiber.schedulers.batch.threads=1", "fiber.schedulers.default.groups.one.max-concurrency=1");

    static class Service {
        @FiberAsync(group = "one")
        public Fiber<String> work(Callable<String> work) throws Exception {
            return Fiber.completed(work.call());
        }

        @FiberAsync(group = "one")
        public void workQuietly(String id) {}

        @FiberAsync("batch")
        public Fiber<String> child() {
            return here();
        }
    }

    /** Completes once the service refuses calls from outside. */
    private static CompletableFuture<Void> draining(Service service) {
        return CompletableFuture.runAsync(
                () -> await().atMost(PATIENCE)
                        .pollInterval(Duration.ofMillis(5))
                        .untilAsserted(() -> assertThatExceptionOfType(RejectedExecutionException.class)
                                .isThrownBy(service::child)),
                Thread::startVirtualThread);
    }

    @Test
    void childSentToAnotherSchedulerDuringTheDrainFinishes() {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            CompletableFuture<Void> draining = draining(service);
            Fiber<String> parent = service.work(() -> {
                draining.join();
                return service.child().get();
            });
            context.close();
            assertThat(parent.getNow("unfinished")).isEqualTo("batch");
        });
    }

    @Test
    void earlierInterruptOfTheStoppingThreadLosesNothing() {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            CompletableFuture<Void> draining = draining(service);
            Fiber<String> fiber =
                    service.work(() -> draining.thenApply(_ -> "finished").get());
            Thread.currentThread().interrupt();
            context.getSourceApplicationContext().stop();
            assertThat(Thread.interrupted()).isTrue();
            assertThat(fiber.getNow("unfinished")).isEqualTo("finished");
        });
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void atTheTimeoutEveryFutureCompletesAndOneWarningGivesTheCounts(CapturedOutput output) {
        RecordingHandler handler = new RecordingHandler();
        runner.withBean(RecordingHandler.class, () -> handler)
                .withPropertyValues("fiber.shutdown-timeout=20ms")
                .run(context -> {
                    Service service = context.getBean(Service.class);
                    CountDownLatch started = new CountDownLatch(1);
                    Fiber<String> running = service.work(() -> {
                        started.countDown();
                        sleepForEver();
                        return "";
                    });
                    Fiber<String> waiting = service.work(() -> "");
                    service.workQuietly("order 7");
                    started.await();
                    context.close();

                    assertThat(List.of(running, waiting)).allMatch(Fiber::isCancelled);
                });
        assertThat(handler.reports).singleElement().satisfies(report -> {
            assertThat(report.failure()).isInstanceOf(CancellationException.class);
            assertThat(report.arguments()).containsExactly("order 7");
        });
        assertThat(output.getAll().lines().filter(line -> line.contains("WARN")))
                .singleElement()
                .asString()
                .contains("fiber.shutdown-timeout", "2 cancelled before they started, 1 interrupted, 0 still running");
    }

    @Test
    void stopCanBeFollowedByStart() {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            for (int round = 0; round < 2; round++) {
                context.getSourceApplicationContext().stop();
                assertThatExceptionOfType(RejectedExecutionException.class).isThrownBy(service::child);
                context.getSourceApplicationContext().start();
                assertThat(service.child().get()).isEqualTo("batch");
            }
        });
    }

    @Test
    void pauseLeavesFibersRunningAndCloseStillDrains() {
        Method pause = ReflectionUtils.findMethod(GenericApplicationContext.class, "pause");
        assumeTrue(pause != null, "Only Spring Framework 7 can pause a context");
        runner.withPropertyValues("fiber.shutdown-timeout=1h").run(context -> {
            Service service = context.getBean(Service.class);
            CompletableFuture<Void> draining = draining(service);
            Fiber<String> fiber =
                    service.work(() -> draining.thenApply(_ -> "finished").get());

            pause.invoke(context.getSourceApplicationContext());
            assertThat(service.child().get()).isEqualTo("batch");
            assertThat(fiber).isNotDone();
            context.close();
            assertThat(fiber.getNow("unfinished")).isEqualTo("finished");
        });
    }

    @Test
    void leakedReferenceDoesNotKeepASchedulerAlive() {
        runner.run(context -> {
            Scheduler scheduler = context.getBean(Scheduler.class);
            CompletableFuture<Void> destroyed = new CompletableFuture<>();
            scheduler.reference();
            scheduler.registerShutdownEvent(() -> destroyed.complete(null));
            context.close();
            assertThat(destroyed).succeedsWithin(PATIENCE);
        });
    }

    @Test
    void failedStartUpEndsTheSchedulersThatItCreated() {
        AtomicReference<Scheduler> created = new AtomicReference<>();
        fibers().withInitializer(context -> ((GenericApplicationContext) context)
                        .registerBean("broken", String.class, () -> {
                            created.set(context.getBean(Scheduler.class));
                            throw new IllegalStateException("broken bean");
                        }))
                .run(context -> assertThat(context).hasFailed());
        assertThat(created.get().manager().isTerminated()).isTrue();
    }
}
