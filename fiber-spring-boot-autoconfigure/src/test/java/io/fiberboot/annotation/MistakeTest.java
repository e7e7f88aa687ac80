package io.fiberboot.annotation;

import static io.fiberboot.annotation.Contexts.fibers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.fiberboot.internal.support.FiberSetupException;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.config.BeanDefinitionCustomizer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.scheduling.annotation.Async;

@SuppressWarnings("unused") // The mistakes are found without a call.
class MistakeTest {
    private final ApplicationContextRunner runner = fibers().withPropertyValues(
                    "fiber.priorities.bulk=-10",
                    "fiber.schedulers.batch.threads=1",
                    "fiber.schedulers.default.groups.exports.max-concurrency=1");

    static class PrivateMethod {
        @FiberAsync
        private void run(long id) {}
    }

    static class InheritedPrivateMethod extends PrivateMethod {}

    static class StaticMethod {
        @FiberAsync
        public static void run(long id) {}
    }

    static class FinalMethod {
        @FiberAsync
        public final void run(long id) {}
    }

    static class WrongReturnType {
        @FiberAsync
        public String run(long id) {
            return "";
        }
    }

    @FiberAsync
    static class WrongReturnTypeInAnnotatedClass {
        public int run(long id) {
            return 0;
        }
    }

    static class UnknownScheduler {
        @FiberAsync(scheduler = "bach")
        public void run(long id) {}
    }

    static class UnknownGroup {
        @FiberAsync(group = "exprts")
        public void run(long id) {}
    }

    static class GroupOfAnotherScheduler {
        @FiberAsync(scheduler = "batch", group = "exports")
        public void run(long id) {}
    }

    static class UnknownPriority {
        @FiberAsync(priorityExpression = "#id > 0 ? 'bulk' : (#id < 0 ? 'urgent' : 0)")
        public void run(long id) {}
    }

    static class UnquotedPriority {
        @FiberAsync(priorityExpression = "urgent")
        public void run(long id) {}
    }

    static class UnknownParameter {
        @FiberAsync(priorityExpression = "#di ?: 0")
        public void run(long id) {}
    }

    static class BrokenExpression {
        @FiberAsync(priorityExpression = "#id ? (")
        public void run(long id) {}
    }

    static class TwoPriorities {
        @FiberAsync(priority = 1, priorityExpression = "2")
        public void run(long id) {}
    }

    static class TimeoutWithoutUnit {
        @FiberAsync(timeout = "30")
        public void run(long id) {}
    }

    static class AlsoAsync {
        @Async
        @FiberAsync
        public void run(long id) {}
    }

    @Async
    static class InAsyncClass {
        @FiberAsync
        public void run(long id) {}
    }

    static class UnknownBean {
        @FiberAsync(priorityExpression = "@ranking.of(#id)")
        public void run(long id) {}
    }

    record RecordWithoutInterface() {
        @FiberAsync
        public void run(long id) {}
    }

    static final class FinalWithAnotherInterface implements Runnable {
        @FiberAsync
        public void run(long id) {}

        @Override
        public void run() {}
    }

    static sealed class SealedClass {
        @FiberAsync
        public void run(long id) {}
    }

    static final class Permitted extends SealedClass {}

    static class PrivateConstructor {
        private PrivateConstructor() {}

        @FiberAsync
        public void run(long id) {}
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                arguments(UnknownBean.class, "@ranking", "name of a bean"),
                arguments(RecordWithoutInterface.class, "is a record", "in an interface"),
                arguments(FinalWithAnotherInterface.class, "its class is final", "in an interface"),
                arguments(SealedClass.class, "is sealed", "in an interface"),
                arguments(PrivateConstructor.class, "only private constructors", "in an interface"),
                arguments(PrivateMethod.class, "is private", "Make it public"),
                arguments(InheritedPrivateMethod.class, "is private", "Make it public"),
                arguments(StaticMethod.class, "is static", "instance method"),
                arguments(FinalMethod.class, "is final", "Remove"),
                arguments(WrongReturnType.class, "returns String", "Return void, CompletableFuture"),
                arguments(WrongReturnTypeInAnnotatedClass.class, "returns int", "Return void"),
                arguments(UnknownScheduler.class, "unknown scheduler 'bach'", "default, batch"),
                arguments(UnknownGroup.class, "unknown group 'exprts'", "exports"),
                arguments(GroupOfAnotherScheduler.class, "unknown group 'exports'", "fiber.schedulers.batch.groups"),
                arguments(UnknownPriority.class, "unknown priority 'urgent'", "bulk"),
                arguments(UnquotedPriority.class, "bare word urgent", "bulk"),
                arguments(UnknownParameter.class, "#di", "id"),
                arguments(BrokenExpression.class, "does not parse", "SpEL"),
                arguments(TwoPriorities.class, "both", "Remove one"),
                arguments(TimeoutWithoutUnit.class, "timeout '30'", "30s"),
                arguments(AlsoAsync.class, "@Async", "Remove @Async"),
                arguments(InAsyncClass.class, "@Async", "Remove @Async"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void mistakeStopsStartUpNamingTheMethodAndTheCure(Class<?> type, String problem, String cure) {
        runner.withBean(type)
                .run(context -> assertThat(NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure()))
                        .isInstanceOfSatisfying(FiberSetupException.class, mistake -> {
                            assertThat(mistake.problem()).contains(type.getSimpleName() + ".run(long)", problem);
                            assertThat(mistake.cure()).contains(cure);
                        }));
    }

    @Test
    void mistakeInALazyOrPrototypeBeanStopsStartUpToo() {
        for (BeanDefinitionCustomizer customizer : List.<BeanDefinitionCustomizer>of(
                definition -> definition.setLazyInit(true), definition -> definition.setScope("prototype"))) {
            runner.withBean(UnknownScheduler.class, UnknownScheduler::new, customizer)
                    .run(context -> assertThat(context).getFailure().hasMessageContaining("bach"));
        }
    }

    static class Constructed {
        @FiberAsync
        @PostConstruct
        public void warmUp() {}
    }

    static class Destroyed {
        @FiberAsync
        @PreDestroy
        public void flush() {}
    }

    static class Initializing implements InitializingBean {
        @Override
        @FiberAsync
        public void afterPropertiesSet() {}
    }

    static class Named {
        @FiberAsync
        public void warmUp() {}
    }

    @Test
    void lifecycleMethodStopsStartUp() {
        for (ApplicationContextRunner mistaken : List.of(
                runner.withBean(Constructed.class),
                runner.withBean(Destroyed.class),
                runner.withBean(Initializing.class),
                runner.withBean(Named.class, Named::new, definition -> definition.setInitMethodName("warmUp")))) {
            mistaken.run(context -> assertThat(context)
                    .getFailure()
                    .hasMessageContainingAll("lifecycle method", "ApplicationReadyEvent"));
        }
    }

    @FiberAsync
    static class AnnotatedClassWithLifecycle {
        @PostConstruct
        public void prepare() {}
    }

    @Test
    void lifecycleMethodOfAnAnnotatedClassIsNoMistake() {
        runner.withBean(AnnotatedClassWithLifecycle.class)
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void mistakeBehindAVagueDeclaredTypeIsFound() {
        runner.withBean("vague", Object.class, PrivateMethod::new)
                .run(context -> assertThat(context).getFailure().hasMessageContaining("is private"));
    }
}
