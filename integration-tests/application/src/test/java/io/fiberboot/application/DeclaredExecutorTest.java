package io.fiberboot.application;

import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.autoconfigure.FiberAutoConfiguration;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.ThisFiber;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.batch.core.BatchStatus;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

class DeclaredExecutorTest {
    private static final String BACKGROUND = "batch -10 exports";

    @EnableAsync
    static class AsyncMethods {}

    static class Imports {
        @Async("importsFiberExecutor")
        public CompletableFuture<String> run() {
            return CompletableFuture.completedFuture(where());
        }
    }

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(FiberAutoConfiguration.class))
            .withPropertyValues(
                    "fiber.priorities.bulk=-10",
                    "fiber.schedulers.batch.groups.exports.max-concurrency=2",
                    "fiber.executors.imports.priority=bulk",
                    "fiber.executors.imports.group=exports");

    private static String where() {
        Fiber<?> fiber = ThisFiber.current().orElseThrow();
        return ThisFiber.manager().orElseThrow().name() + " "
                + fiber.properties().getPriority() + " " + fiber.group();
    }

    @Test
    void asyncMethodsAndSuppliersAreBackgroundWork() {
        runner.withUserConfiguration(AsyncMethods.class).withBean(Imports.class).run(context -> {
            AsyncTaskExecutor executor = context.getBean("importsFiberExecutor", AsyncTaskExecutor.class);

            assertThat(context.getBean(Imports.class).run().join()).isEqualTo(BACKGROUND);
            assertThat(CompletableFuture.supplyAsync(DeclaredExecutorTest::where, executor)
                            .join())
                    .isEqualTo(BACKGROUND);
        });
    }

    @Test
    void partitionsOfABatchStepAreBackgroundWork() {
        runner.run(context -> {
            List<String> partitions = new CopyOnWriteArrayList<>();

            BatchStatus status = Batch.runPartitions(
                    6, context.getBean("importsFiberExecutor", AsyncTaskExecutor.class), () -> partitions.add(where()));

            assertThat(status).isEqualTo(BatchStatus.COMPLETED);
            assertThat(partitions).hasSize(6).containsOnly(BACKGROUND);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "imports.priority=low, fiber.executors.imports.priority = 'low' is no priority",
        "imports.scheduler=nightly, fiber.executors.imports.scheduler names the unknown scheduler 'nightly'",
        "imports.scheduler=default, fiber.executors.imports.group names the unknown group 'exports'",
        "batch.priority=1, which exists already"
    })
    void badSettingStopsStartUp(String setting, String message) {
        runner.withPropertyValues("fiber.executors." + setting)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining(message));
    }
}
