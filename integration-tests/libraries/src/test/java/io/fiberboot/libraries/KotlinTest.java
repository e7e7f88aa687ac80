package io.fiberboot.libraries;

import static io.fiberboot.libraries.Fixtures.fibers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;

class KotlinTest {

    @Test
    void unitFunctionsRunOnFibersAndTheirFailuresReachTheHandler() {
        BlockingQueue<String> seen = new LinkedBlockingQueue<>();
        fibers().withBean(UnitFunctions.class)
                .withBean(AsyncUncaughtExceptionHandler.class, () -> (failure, _, _) -> seen.add(failure.toString()))
                .run(context -> {
                    UnitFunctions functions = context.getBean(UnitFunctions.class);
                    Runnable work = () -> seen.add(Thread.currentThread().getName());
                    functions.plain(work, 1);
                    assertThat(seen.take()).isEqualTo("UnitFunctions.plain");
                    assertThat(functions.nullable(work)).isNull();
                    assertThat(seen.take()).isEqualTo("UnitFunctions.nullable");
                    functions.nullable(() -> {
                        throw new IllegalStateException("broken");
                    });
                    assertThat(seen.take()).endsWith("broken");
                });
        assertThat(seen).isEmpty();
    }

    @Test
    void finalClassRunsBehindItsInterface() {
        fibers().withBean(FinalWorker.class)
                .run(context ->
                        assertThat(context.getBean(Worker.class).work().get()).isEqualTo("FinalWorker.work"));
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                arguments(SuspendFunction.class, "is a suspend function", "Remove suspend"),
                arguments(SuspendFunctionInAGroup.class, "would leave its group", "await()"),
                arguments(FinalClass.class, "its class is final", "Mark the class and the function open"),
                arguments(FinalFunction.class, "is final", "Mark the function open"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void mistakeIsNamedInKotlinsTerms(Class<?> type, String problem, String cure) {
        fibers().withBean(type)
                .withPropertyValues("fiber.schedulers.default.groups.partner.max-concurrency=1")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll(type.getSimpleName() + ".run", problem, cure));
    }
}
