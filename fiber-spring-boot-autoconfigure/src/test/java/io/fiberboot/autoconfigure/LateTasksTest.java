package io.fiberboot.autoconfigure;

import static io.fiberboot.annotation.Contexts.PATIENCE;
import static io.fiberboot.annotation.Contexts.fibers;
import static io.fiberboot.annotation.Contexts.sleepForEver;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberRejectedException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskSchedulingAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.scheduling.SchedulingAwareRunnable;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;

/** Tasks of other executors that outlast the lifecycle phases, and still call annotated methods. */
class LateTasksTest {
    private final List<String> events = new CopyOnWriteArrayList<>();
    private final Resource resource = new Resource();
    private final ApplicationContextRunner runner = fibers().withConfiguration(
                    AutoConfigurations.of(TaskExecutionAutoConfiguration.class, TaskSchedulingAutoConfiguration.class))
            .withUserConfiguration(WithExecutors.class)
            .withBean(Service.class)
            .withBean(Resource.class, () -> resource)
            .withPropertyValues(
                    "spring.task.execution.shutdown.await-termination=true",
                    "spring.task.execution.shutdown.await-termination-period=1m",
                    "spring.task.scheduling.shutdown.await-termination=true",
                    "spring.task.scheduling.shutdown.await-termination-period=1m");

    @Configuration(proxyBeanMethods = false)
    @EnableAsync
    @EnableScheduling
    static class WithExecutors {}

    static class Service {
        @Async("applicationTaskExecutor")
        public void later(Runnable task) {
            task.run();
        }

        @FiberAsync
        public <T> Fiber<T> work(Callable<T> work) throws Exception {
            return Fiber.completed(work.call());
        }
    }

    /** Stops after the schedulers' phase, as a Redis client does, and is then destroyed, as a DataSource is. */
    final class Resource implements SmartLifecycle, DisposableBean {
        final CompletableFuture<Void> stopped = new CompletableFuture<>();

        @Override
        public void start() {}

        @Override
        public void stop() {
            events.add("resource stopped");
            stopped.complete(null);
        }

        @Override
        public boolean isRunning() {
            return !stopped.isDone();
        }

        @Override
        public int getPhase() {
            return 0;
        }

        @Override
        public void destroy() {
            events.add("resource destroyed");
        }
    }

    private static boolean refuses(FiberManager manager) {
        try {
            manager.spawn(() -> {});
            return false;
        } catch (FiberRejectedException _) {
            return true;
        }
    }

    /** Makes its call after the phases, and does not wait for it. The call ends only once the drain has begun. */
    private Runnable lateTask(ApplicationContext context) {
        Service service = context.getBean(Service.class);
        FiberManager manager = context.getBean(FiberManager.class);
        CompletableFuture<Void> draining = resource.stopped.thenRunAsync(
                () -> await().atMost(PATIENCE)
                        .pollInterval(Duration.ofMillis(5))
                        .until(() -> refuses(manager)),
                Thread::startVirtualThread);
        return () -> {
            resource.stopped.join();
            try {
                service.work(() ->
                        draining.thenApply(_ -> events.add("call finished")).get());
            } catch (Exception e) {
                events.add(e.toString());
            }
        };
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void callOfAnAwaitedAsyncTaskFinishesBeforeAnyOtherBeanIsDestroyed(boolean virtual) {
        runner.withPropertyValues("spring.threads.virtual.enabled=" + virtual).run(context -> {
            Runnable task = lateTask(context);
            CompletableFuture<Void> started = new CompletableFuture<>();
            context.getBean(Service.class).later(() -> {
                started.complete(null);
                task.run();
            });
            started.get();
        });
        assertThat(events).containsExactly("resource stopped", "call finished", "resource destroyed");
    }

    @Test
    void callOfAnAwaitedScheduledTaskFinishes() {
        runner.withPropertyValues("spring.task.execution.shutdown.await-termination=false")
                .run(context -> context.getBean("taskScheduler", AsyncTaskExecutor.class)
                        .execute(lateTask(context)));
        assertThat(events).containsExactly("resource stopped", "call finished", "resource destroyed");
    }

    @Test
    void callOfATaskThatAnExecutorServiceWaitsForFinishes() {
        fibers().withBean(Service.class)
                .withBean(
                        ExecutorService.class,
                        Executors::newSingleThreadExecutor,
                        bean -> bean.setDestroyMethodName("close"))
                .withBean(Resource.class, () -> resource)
                .run(context -> context.getBean(ExecutorService.class).execute(lateTask(context)));
        assertThat(events).containsExactly("resource stopped", "call finished", "resource destroyed");
    }

    @Test
    void callThatNeverEndsIsCancelledInItsPhaseAndLateTasksMayStillCall() {
        runner.withPropertyValues("fiber.shutdown-timeout=20ms").run(context -> {
            Service service = context.getBean(Service.class);
            FiberManager manager = context.getBean(FiberManager.class);
            Fiber<?> endless = service.work(() -> {
                sleepForEver();
                return null;
            });
            resource.stopped.thenRun(() -> events.add("cancelled: " + endless.isCancelled()));
            service.later(() -> {
                resource.stopped.join();
                events.add("refused: " + refuses(manager));
            });
        });
        assertThat(events).contains("cancelled: true", "refused: false");
    }

    @Test
    void drainWaitsForACallButNotForALongLivedTask() {
        fibers().withBean(Service.class)
                .withPropertyValues("fiber.shutdown-timeout=1h")
                .run(context -> {
                    FiberManager manager = context.getBean(FiberManager.class);
                    CompletableFuture<Void> released = new CompletableFuture<>();
                    CompletableFuture<Void> consumer = context.getBean("defaultFiberExecutor", AsyncTaskExecutor.class)
                            .submitCompletable(new Consumer(released));
                    CompletableFuture<Void> draining = CompletableFuture.runAsync(
                            () -> await().atMost(PATIENCE).until(() -> refuses(manager)), Thread::startVirtualThread);
                    Fiber<?> call = context.getBean(Service.class).work(draining::get);

                    context.getSourceApplicationContext().stop();
                    assertThat(call).isCompleted();
                    assertThat(consumer).isNotDone();
                    released.complete(null);
                });
    }

    private record Consumer(CompletableFuture<Void> released) implements SchedulingAwareRunnable {
        @Override
        public void run() {
            released.join();
        }

        @Override
        public boolean isLongLived() {
            return true;
        }
    }
}
