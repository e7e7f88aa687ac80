package io.fiberboot.annotation;

import static io.fiberboot.annotation.Contexts.PATIENCE;
import static io.fiberboot.annotation.Contexts.fibers;
import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.fiberboot.autoconfigure.FiberAutoConfiguration;
import io.fiberboot.autoconfigure.FiberWebAutoConfiguration;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.web.bind.annotation.GetMapping;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The group of a {@link FiberPriority} method limits all of its work. */
class GroupLimitTest {
    private final ApplicationContextRunner runner = fibers().withBean(Partner.class)
            .withPropertyValues("fiber.schedulers.default.groups.partner.max-concurrency=1");

    @FiberPriority(group = "partner")
    static class Partner {
        public <T> CompletableFuture<T> call(Supplier<CompletableFuture<T>> work) {
            return work.get();
        }

        public CompletionStage<String> stage(CompletionStage<String> work) {
            return work;
        }

        public Future<String> plain(Future<String> work) {
            return work;
        }
    }

    private static ScheduleGroup group(ApplicationContext context) {
        return context.getBean(Scheduler.class).group("partner").orElseThrow();
    }

    private static <T> CompletableFuture<T> onAThread(Supplier<T> call) {
        return CompletableFuture.supplyAsync(call, Thread.ofPlatform()::start);
    }

    @Test
    void secondCallWaitsUntilTheFutureOfTheFirstIsComplete() {
        runner.run(context -> {
            Partner partner = context.getBean(Partner.class);
            CompletableFuture<String> reply = new CompletableFuture<>();
            CompletableFuture<String> first = partner.call(() -> reply);
            CompletableFuture<Boolean> second =
                    onAThread(() -> partner.call(() -> CompletableFuture.completedFuture(reply.isDone()))
                            .join());

            eventually().until(() -> group(context).waiting() == 1);
            reply.complete("reply");

            assertThat(first).isCompletedWithValue("reply");
            assertThat(second).succeedsWithin(PATIENCE).isEqualTo(true);
        });
    }

    @Test
    void dependentStageCanCallAgain() {
        runner.run(context -> {
            Partner partner = context.getBean(Partner.class);
            CompletableFuture<String> reply = new CompletableFuture<>();
            CompletableFuture<String> both = partner.call(() -> reply)
                    .thenCompose(first -> partner.call(() -> CompletableFuture.completedFuture(first + " two")));

            var _ = onAThread(() -> reply.complete("one"));

            assertThat(both).succeedsWithin(PATIENCE).isEqualTo("one two");
        });
    }

    @Test
    void permitReturnsHoweverTheWorkEnds() {
        runner.run(context -> {
            Partner partner = context.getBean(Partner.class);
            ScheduleGroup group = group(context);
            RuntimeException failure = new IllegalStateException();

            assertThatThrownBy(() -> partner.call(() -> {
                        throw failure;
                    }))
                    .isSameAs(failure);
            assertThat(partner.call(() -> null)).isNull();

            CompletableFuture<String> failing = new CompletableFuture<>();
            CompletionStage<String> stage = partner.stage(failing.minimalCompletionStage());
            assertThat(group.running()).isOne();
            failing.completeExceptionally(failure);
            assertThatThrownBy(stage.toCompletableFuture()::join).hasCause(failure);

            CompletableFuture<String> cancelled = new CompletableFuture<>();
            partner.call(() -> cancelled).cancel(true);
            assertThat(cancelled).isCancelled();

            FutureTask<String> task = new FutureTask<>(() -> "done");
            Future<String> plain = partner.plain(task);
            assertThat(group.running()).isOne();
            task.run();
            assertThat(plain).succeedsWithin(PATIENCE).isEqualTo("done");

            eventually().until(() -> group.running() == 0);
        });
    }

    @Test
    void returnedFiberOfTheSameGroupGetsThePermit() {
        runner.run(context -> assertThat(context.getBean(Partner.class)
                        .call(() -> group(context).fiber().spawn(() -> "ran")))
                .succeedsWithin(PATIENCE)
                .isEqualTo("ran"));
    }

    @Test
    void soDoesOneThatTheReturnedStageDependsOn() {
        runner.run(context -> assertThat(context.getBean(Partner.class)
                        .call(() -> group(context).fiber().spawn(() -> "ran").thenApply(String::trim)))
                .succeedsWithin(PATIENCE)
                .isEqualTo("ran"));
    }

    static class ReturnsMono {
        @FiberPriority(group = "partner")
        public Mono<String> call() {
            return Mono.empty();
        }
    }

    static class Handler {
        @GetMapping
        @FiberPriority(group = "partner")
        public Flux<String> call() {
            return Flux.empty();
        }
    }

    static class ReturnsFiber {
        @FiberPriority(group = "partner")
        public Fiber<String> call() {
            return Fiber.completed("");
        }
    }

    static class NoGroup {
        @FiberPriority(-10)
        public Mono<String> call() {
            return Mono.just("ran");
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {ReturnsMono.class, Handler.class, ReturnsFiber.class})
    void resultThatCannotHoldThePermitStopsStartUp(Class<?> bean) {
        runner.withBean(bean)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll(
                                bean.getSimpleName() + ".call()", "would run outside its group", "@FiberAsync"));
    }

    @Test
    void handlerMayBeReactiveWhereItsRequestHoldsThePermit() {
        WebApplicationContextRunner web = new WebApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        AopAutoConfiguration.class, FiberAutoConfiguration.class, FiberWebAutoConfiguration.class))
                .withPropertyValues(
                        "fiber.web.enabled=true", "fiber.schedulers.default.groups.partner.max-concurrency=1");

        web.withBean(Handler.class).run(context -> assertThat(context).hasNotFailed());
        web.withBean(ReturnsMono.class)
                .run(context -> assertThat(context).getFailure().hasMessageContaining("would run outside its group"));
    }

    @Test
    void withoutAGroupAnyResultWillDo() {
        runner.withBean(NoGroup.class)
                .run(context -> assertThat(context.getBean(NoGroup.class).call().block())
                        .isEqualTo("ran"));
    }

    @Configuration(proxyBeanMethods = false)
    @EnableTransactionManagement(order = Ordered.HIGHEST_PRECEDENCE)
    static class TransactionsFirst {
        @Bean
        HikariDataSource dataSource() {
            HikariDataSource pool = new HikariDataSource();
            pool.setJdbcUrl("jdbc:h2:mem:");
            return pool;
        }

        @Bean
        DataSourceTransactionManager transactionManager(HikariDataSource dataSource) {
            return new DataSourceTransactionManager(dataSource);
        }
    }

    static class Ledger {
        @Transactional
        @FiberPriority(group = "partner")
        public boolean book(CompletableFuture<Boolean> released) {
            return released.join() && TransactionSynchronizationManager.isActualTransactionActive();
        }
    }

    @Test
    void callersWaitForThePermitWithoutAConnectionThoughTransactionsComeFirst() {
        runner.withUserConfiguration(TransactionsFirst.class)
                .withBean(Ledger.class)
                .run(context -> {
                    Ledger ledger = context.getBean(Ledger.class);
                    HikariDataSource pool = context.getBean(HikariDataSource.class);
                    CompletableFuture<Boolean> released = new CompletableFuture<>();
                    List<CompletableFuture<Boolean>> calls = Stream.generate(
                                    () -> onAThread(() -> ledger.book(released)))
                            .limit(5)
                            .toList();

                    eventually().until(() -> group(context).waiting() == 4 && pool.getHikariPoolMXBean() != null);
                    int borrowed = pool.getHikariPoolMXBean().getActiveConnections();
                    released.complete(true);

                    assertThat(calls).allMatch(CompletableFuture::join);
                    assertThat(borrowed).isLessThanOrEqualTo(1);
                });
    }
}
