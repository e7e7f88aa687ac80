package io.fiberboot.annotation;

import static io.fiberboot.annotation.Contexts.fibers;
import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class FiberPriorityTest {
    record Job(String customerId) {}

    static class Search {
        @FiberAsync(priority = -10, tenantExpression = "#job.customerId")
        public Fiber<String> reindex(Job job) {
            return Fiber.completed(own());
        }

        @FiberAsync
        Fiber<String> inherit() {
            return Fiber.completed(own());
        }

        @FiberPriority(priority = 7, tenantExpression = "#customer")
        <T> T as(Object customer, Supplier<T> body) {
            return body.get();
        }

        @FiberPriority(group = "exports")
        <T> T export(Supplier<T> body) {
            return body.get();
        }

        @FiberPriority(value = 10, group = "exports")
        <T> T urgentExport(Supplier<T> body) {
            return body.get();
        }

        @FiberPriority(-10)
        <T> T inBackground(Supplier<T> body) {
            return body.get();
        }

        @FiberPriority(group = "Exports", maxWait = "50ms")
        String impatient() {
            return "ran";
        }
    }

    @FiberPriority(-3)
    static class Archive {
        String covered() {
            return own();
        }

        @FiberAsync
        Fiber<String> asynchronous() {
            return Fiber.completed(own());
        }
    }

    private final ApplicationContextRunner runner = fibers().withBean(Search.class)
            .withBean(Archive.class)
            .withPropertyValues("fiber.schedulers.default.groups.exports.max-concurrency=1");

    private static String own() {
        FiberProperties own = FiberContext.active().properties();
        return own.getPriority() + " " + own.getTenant();
    }

    @Test
    void aPromotionDuringNestedCallsHoldsAtOnceAndOutlastsThem() {
        runner.run(context -> {
            Search search = context.getBean(Search.class);
            CompletableFuture<Boolean> entered = new CompletableFuture<>();
            CompletableFuture<Boolean> promoted = new CompletableFuture<>();
            Supplier<String> inner = () -> entered.complete(true) && promoted.join() ? own() : "not promoted";
            Fiber<String> fiber = context.getBean(FiberManager.class)
                    .spawn(() -> String.join(
                            ", ",
                            search.as("acme", () -> search.as("globex", inner) + ", " + own()),
                            own(),
                            search.as("acme", FiberPriorityTest::own),
                            own()));

            entered.join();
            promoted.complete(fiber.promote(10));

            assertThat(fiber.join()).isEqualTo("10 globex, 10 acme, 10 null, 7 acme, 10 null");
        });
    }

    @Test
    void aTenantHasTheWeightOfTheSchedulerThatRunsTheCall() {
        runner.withPropertyValues("fiber.schedulers.other.threads=1").run(context -> {
            FiberManager other =
                    context.getBean(FiberSchedulers.class).managers().get("other");
            other.setTenantWeights(Map.of("acme", 3));
            Search search = context.getBean(Search.class);
            Supplier<Integer> weight = () -> Caller.attributes().tenant().weight();

            assertThat(other.spawn(() -> search.as("acme", weight)).join()).isEqualTo(3);
            assertThat(search.as("acme", () -> other.spawn(weight::get)).join()).isEqualTo(3);
        });
    }

    @Test
    void holdsForTheCallOnAThreadAndOnAFiberAndIsTakenBackAfterAFailure() {
        runner.run(context -> {
            Search search = context.getBean(Search.class);
            Supplier<String> calls = () -> {
                assertThatThrownBy(() -> search.as("acme", () -> Integer.valueOf("x")))
                        .isInstanceOf(NumberFormatException.class);
                return search.as(42L, FiberPriorityTest::own) + ", " + own();
            };

            assertThat(calls.get()).isEqualTo("7 42, 0 null");
            assertThat(context.getBean(FiberManager.class)
                            .fiber()
                            .priority(9)
                            .tenant("t")
                            .spawn(calls::get)
                            .join())
                    .isEqualTo("7 42, 9 t");
        });
    }

    @Test
    void calleesInheritThePriorityAndTheTenant() {
        runner.run(context -> {
            Search search = context.getBean(Search.class);

            assertThat(search.as("acme", search::inherit).join()).isEqualTo("7 acme");
            assertThat(search.as("acme", () -> search.reindex(new Job("globex")))
                            .join())
                    .isEqualTo("-10 globex");
            assertThat(search.as("acme", () -> search.reindex(new Job(null))).join())
                    .isEqualTo("-10 acme");
            assertThat(search.inherit().join()).isEqualTo("0 null");
        });
    }

    @Test
    void onATypeItCoversTheSynchronousMethods() {
        runner.run(context -> {
            assertThat(context.getBean(Archive.class).covered()).isEqualTo("-3 null");
            assertThat(context.getBean(Archive.class).asynchronous().join()).isEqualTo("0 null");
        });
    }

    @Test
    void groupAdmitsCallsOneAtATimeAndANestedCallNeedsNoSecondPermit() {
        runner.run(context -> {
            Search search = context.getBean(Search.class);
            ScheduleGroup exports =
                    context.getBean(Scheduler.class).group("exports").orElseThrow();

            List<CompletableFuture<String>> waiting = search.export(() -> {
                assertThat(search.impatient()).isEqualTo("ran");
                assertThatThrownBy(() -> onAThread(search::impatient).join())
                        .hasCauseInstanceOf(FiberRejectedException.class);
                CompletableFuture<String> patient = onAThread(() -> search.export(() -> "later"));
                eventually().until(() -> exports.waiting() == 1);
                return List.of(patient); // A future that is returned would keep the permit.
            });

            assertThat(waiting.getFirst().join()).isEqualTo("later");
            assertThat(exports.fiber().spawn(search::impatient).join()).isEqualTo("ran");
            eventually().until(() -> exports.running() + exports.waiting() == 0);
        });
    }

    @Test
    void permitReturnsWithTheCallSoThatTheNextNeedsNoPlaceInTheQueue() {
        runner.withPropertyValues("fiber.schedulers.default.groups.exports.queue-capacity=0")
                .run(context -> {
                    Search search = context.getBean(Search.class);
                    for (int call = 0; call < 1_000; call++) {
                        assertThat(search.export(() -> "ran")).isEqualTo("ran");
                    }
                });
    }

    @Test
    void lowerCallInsideAHigherOneOfAGroupRunsAtItsOwnPriority() {
        runner.run(context -> {
            Search search = context.getBean(Search.class);
            Supplier<Integer> effective =
                    () -> FiberContext.active().properties().getEffectivePriority();

            assertThat(context.getBean(FiberManager.class)
                            .spawn(() -> search.urgentExport(() -> search.inBackground(effective)))
                            .join())
                    .isEqualTo(-10);
        });
    }

    @Test
    void holderThatJoinsACallWhichNeedsItsPermitGetsAnError() {
        runner.run(context -> {
            Search search = context.getBean(Search.class);
            FiberManager manager = context.getBean(FiberManager.class);

            assertThatThrownBy(manager.spawn(() -> search.export(() ->
                            manager.spawn(() -> search.export(() -> "child")).join()))::get)
                    .rootCause()
                    .isInstanceOf(FiberRejectedException.class)
                    .hasMessageContaining("is deadlocked");
        });
    }

    private static CompletableFuture<String> onAThread(Supplier<String> call) {
        return CompletableFuture.supplyAsync(call, Thread.ofPlatform()::start);
    }

    static final class Closed {
        @FiberPriority(1)
        public void run() {}
    }

    static class Hidden {
        @FiberPriority(1)
        @SuppressWarnings("UnusedMethod")
        private void run() {}
    }

    static class Both {
        @FiberPriority(1)
        @FiberAsync
        public void run() {}
    }

    static class NoGroup {
        @FiberPriority(group = "imports")
        public void run() {}
    }

    static class NoUnit {
        @FiberPriority(maxWait = "5")
        public void run() {}
    }

    static class NoParameter {
        @FiberAsync(tenantExpression = "#customer")
        public void run(String user) {}
    }

    static class BareWord {
        @FiberPriority(tenantExpression = "acme")
        public void run() {}
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                Arguments.of(Closed.class, "Closed.run() is annotated @FiberPriority but its class is final"),
                Arguments.of(Hidden.class, "is private"),
                Arguments.of(Both.class, "is also covered by @FiberAsync"),
                Arguments.of(NoGroup.class, "names the unknown group 'imports'"),
                Arguments.of(NoUnit.class, "has the maxWait '5'"),
                Arguments.of(NoParameter.class, "its tenantExpression uses #customer, which is no parameter"),
                Arguments.of(BareWord.class, "its tenantExpression has the bare word acme"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void mistakeStopsStartUp(Class<?> bean, String message) {
        runner.withBean(bean).run(context -> assertThat(context).getFailure().hasStackTraceContaining(message));
    }
}
