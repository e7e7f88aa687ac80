package io.fiberboot.autoconfigure;

import static io.fiberboot.annotation.Contexts.PATIENCE;
import static io.fiberboot.annotation.Contexts.fibers;
import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionService;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.support.ExecutorServiceAdapter;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The tasks of an executor whose group has one permit, which is taken. */
class GroupedExecutorTest {
    private final List<String> runs = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Boolean> released = new CompletableFuture<>();
    private final ApplicationContextRunner runner = fibers().withUserConfiguration(AsyncMethods.class)
            .withBean(Legacy.class)
            .withPropertyValues(
                    "fiber.schedulers.default.groups.imports.max-concurrency=1",
                    "fiber.schedulers.default.groups.imports.max-wait=20ms",
                    "fiber.executors.imports.group=imports",
                    "fiber.shutdown-timeout=0");

    @EnableAsync
    static class AsyncMethods {}

    static class Legacy {
        @Async("importsFiberExecutor")
        public void later(Runnable task) {
            task.run();
        }
    }

    private static ScheduleGroup group(ApplicationContext context) {
        return context.getBean(Scheduler.class).group("imports").orElseThrow();
    }

    /** The holder does not end for an interrupt. */
    private AsyncTaskExecutor occupied(ApplicationContext context) {
        AsyncTaskExecutor executor = context.getBean("importsFiberExecutor", AsyncTaskExecutor.class);
        CompletableFuture<Boolean> started = new CompletableFuture<>();
        executor.execute(() -> {
            started.complete(true);
            released.join();
        });
        started.join();
        return executor;
    }

    private boolean work() {
        String where = ThisFiber.current().map(Fiber::group).orElse(Thread.interrupted() ? "interrupted" : "outside");
        return runs.add(released.isDone() ? where : "beside the holder");
    }

    @Test
    void taskWhoseSubmitterCanBeToldExpires() {
        runner.run(context -> {
            AsyncTaskExecutor executor = occupied(context);

            assertThatThrownBy(executor.submit(this::work)::get).hasCauseInstanceOf(FiberRejectedException.class);
            assertThat(new ExecutorServiceAdapter(executor)
                            .invokeAll(List.<Callable<Boolean>>of(this::work, this::work)))
                    .allMatch(Future::isCancelled);
            released.complete(true);
        });
        assertThat(runs).isEmpty();
    }

    @Test
    void anyOtherTaskKeepsItsPlacePastTheMaxWait() {
        runner.run(context -> {
            AsyncTaskExecutor executor = occupied(context);
            CompletionService<Boolean> service = new ExecutorCompletionService<>(executor);
            var _ = service.submit(this::work);
            executor.execute(this::work);
            context.getBean(Legacy.class).later(this::work);
            CompletableFuture<Void> others = CompletableFuture.allOf(
                    CompletableFuture.runAsync(this::work, executor),
                    CompletableFuture.supplyAsync(this::work, executor),
                    CompletableFuture.completedFuture(1).thenRunAsync(this::work, executor),
                    Mono.fromCallable(this::work)
                            .subscribeOn(Schedulers.fromExecutor(executor))
                            .toFuture());

            assertThatThrownBy(executor.submit(this::work)::get)
                    .as("a later task has expired")
                    .hasCauseInstanceOf(FiberRejectedException.class);
            assertThat(group(context).waiting()).isEqualTo(7);
            released.complete(true);

            assertThat(others).succeedsWithin(PATIENCE);
            assertThat(service.take()).succeedsWithin(PATIENCE);
            eventually().until(() -> runs.size() == 7);
        });
        assertThat(runs).containsOnly("imports");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void cancelledTaskThatAloneCanCompleteItsFutureStillWaitsForAPermit(boolean byShutdown) {
        runner.run(context -> {
            AsyncTaskExecutor executor = occupied(context);
            List<Fiber<?>> holder = context.getBean(FiberManager.class).fibers();
            Future<Boolean> queued = new ExecutorCompletionService<Boolean>(executor).submit(this::work);
            List<CompletableFuture<Boolean>> supplied = Stream.generate(
                            () -> CompletableFuture.supplyAsync(this::work, executor))
                    .limit(3)
                    .toList();
            List<Fiber<?>> waiting = context.getBean(FiberManager.class).fibers().stream()
                    .filter(fiber -> !holder.contains(fiber))
                    .toList();
            ScheduleGroup group = group(context);

            if (byShutdown) {
                context.getSourceApplicationContext().stop();
            } else {
                waiting.forEach(fiber -> fiber.cancel(true));
            }
            assertThat(waiting).hasSize(4).allMatch(Fiber::isCancelled);
            eventually().until(() -> group.waiting() > 0);
            released.complete(true);

            assertThat(queued).succeedsWithin(PATIENCE);
            assertThat(supplied).allSatisfy(future -> assertThat(future).succeedsWithin(PATIENCE));
        });
        assertThat(runs).hasSize(4).containsOnly("interrupted");
    }
}
