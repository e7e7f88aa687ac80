package io.fiberboot.autoconfigure;

import static io.fiberboot.annotation.Contexts.PATIENCE;
import static io.fiberboot.annotation.Contexts.fibers;
import static io.fiberboot.annotation.Contexts.here;
import static io.fiberboot.annotation.Contexts.sleepForEver;
import static io.fiberboot.annotation.Contexts.where;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import io.fiberboot.annotation.Contexts;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.ThisFiber;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

class ExecutorTest {
    private final ApplicationContextRunner runner =
            fibers().withConfiguration(AutoConfigurations.of(TaskExecutionAutoConfiguration.class));

    @Configuration(proxyBeanMethods = false)
    @EnableAsync
    static class WithAsync {}

    static class Legacy {
        @Async
        public CompletableFuture<String> plain() {
            return CompletableFuture.completedFuture(
                    where() + " " + Thread.currentThread().getName());
        }

        @Async("defaultFiberExecutor")
        public CompletableFuture<String> onFibers() {
            return here();
        }
    }

    record Injected(Executor unqualified, Executor qualified) {}

    @Configuration(proxyBeanMethods = false)
    static class Injection {
        @Bean
        Injected injected(Executor any, @Qualifier("defaultFiberExecutor") Executor fibers) {
            return new Injected(any, fibers);
        }
    }

    private static AsyncTaskExecutor executor(ApplicationContext context) {
        return context.getBean("defaultFiberExecutor", AsyncTaskExecutor.class);
    }

    @Test
    void springBootsExecutorAndAsyncMethodsAreUntouched() {
        runner.withUserConfiguration(WithAsync.class, Injection.class)
                .withBean(Legacy.class)
                .run(context -> {
                    assertThat(context.getBean(Legacy.class).plain().get()).startsWith("caller task-");
                    assertThat(context.getBean(Legacy.class).onFibers().get()).isEqualTo("default");
                    assertThat(context.getBean(Injected.class))
                            .isEqualTo(new Injected(
                                    context.getBean("applicationTaskExecutor", Executor.class), executor(context)));
                });
    }

    @Test
    void asyncMethodsKeepAnExecutorThatIsNoTaskExecutor() {
        runner.withUserConfiguration(WithAsync.class)
                .withBean(Legacy.class)
                .withBean(
                        "taskExecutor",
                        Executor.class,
                        () -> task -> Thread.ofVirtual().name("own").start(task))
                .run(context ->
                        assertThat(context.getBean(Legacy.class).plain().get()).isEqualTo("caller own"));
    }

    @Test
    void supplyAsyncRunsOnAFiber() {
        runner.run(context -> assertThat(CompletableFuture.supplyAsync(Contexts::where, executor(context))
                        .get())
                .isEqualTo("default"));
    }

    private static List<Integer> prioritiesOfTasks(AsyncTaskExecutor executor) throws Exception {
        Supplier<Integer> priority =
                () -> ThisFiber.current().orElseThrow().properties().getPriority();
        return List.of(
                executor.submit(priority::get).get(),
                CompletableFuture.supplyAsync(priority, executor).get());
    }

    @ParameterizedTest
    @ValueSource(ints = {-10, 7})
    void taskTakesThePriorityOfAFiberOfAnyScheduler(int priority) {
        runner.withPropertyValues("fiber.schedulers.batch.threads=1").run(context -> {
            Fiber<List<Integer>> caller = context.getBean("batchFiberManager", FiberManager.class)
                    .fiber()
                    .priority(priority)
                    .spawn(() -> prioritiesOfTasks(executor(context)));
            assertThat(caller.get()).containsExactly(priority, priority);
            assertThat(prioritiesOfTasks(executor(context)))
                    .as("from a plain thread")
                    .containsExactly(0, 0);
        });
    }

    @Test
    void cancellingASubmittedTaskInterruptsIt() {
        runner.run(context -> {
            CountDownLatch started = new CountDownLatch(1);
            Fiber<?> fiber = (Fiber<?>) executor(context).submitCompletable(() -> {
                started.countDown();
                sleepForEver();
                return null;
            });
            started.await();
            assertThat(fiber.cancel(true)).isTrue();
            assertThat(fiber.terminated()).succeedsWithin(PATIENCE);
        });
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void runnableThatThrowsIsLogged(CapturedOutput output) {
        runner.run(context -> executor(context).execute(() -> {
            throw new IllegalStateException("lost message");
        }));
        assertThat(output).contains("on scheduler 'default' failed", "lost message");
    }

    @Test
    void refusalIsSpringsException() {
        runner.withPropertyValues("fiber.schedulers.default.capacity=1").run(context -> {
            CompletableFuture<Void> gate = new CompletableFuture<>();
            executor(context).execute(gate::join);
            assertThatExceptionOfType(TaskRejectedException.class)
                    .isThrownBy(() -> executor(context).execute(() -> {}))
                    .withCauseInstanceOf(FiberRejectedException.class);
            gate.complete(null);
        });
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void tasksThatAShutdownDropsLeaveNoFutureHanging(CapturedOutput output) {
        runner.withPropertyValues(
                        "fiber.schedulers.default.threads=1",
                        "fiber.schedulers.default.spare-threads=0",
                        "fiber.shutdown-timeout=0")
                .run(context -> {
                    AsyncTaskExecutor executor = executor(context);
                    CompletableFuture<Void> busy = new CompletableFuture<>();
                    CountDownLatch started = new CountDownLatch(1);
                    executor.submit(() -> {
                        started.countDown();
                        while (!busy.isDone()) {
                            Thread.onSpinWait();
                        }
                    });
                    started.await();
                    CompletableFuture<Boolean> supplied = CompletableFuture.supplyAsync(Thread::interrupted, executor);
                    CompletableFuture<String> submitted = executor.submitCompletable(Contexts::where);
                    FutureTask<String> task = new FutureTask<>(Contexts::where);
                    executor.execute(task);
                    executor.execute(() -> {});
                    Thread.ofVirtual().start(() -> {
                        await().until(() -> supplied.isDone()
                                && submitted.isDone()
                                && task.isDone()
                                && output.getAll().contains("did not start"));
                        busy.complete(null);
                    });
                    context.getSourceApplicationContext().stop();

                    assertThat(busy).succeedsWithin(PATIENCE);
                    assertThat(supplied).isCompletedWithValue(true);
                    assertThat(submitted).isCancelled();
                    assertThat(task).isCancelled();
                });
    }
}
