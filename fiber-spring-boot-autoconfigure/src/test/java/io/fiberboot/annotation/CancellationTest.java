package io.fiberboot.annotation;

import static io.fiberboot.annotation.Contexts.fibers;
import static io.fiberboot.annotation.Contexts.rows;
import static io.fiberboot.annotation.Contexts.sleepForEver;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.fiber.Fiber;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.AbstractAdvisingBeanPostProcessor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.MatchAlwaysTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

class CancellationTest {
    private final ApplicationContextRunner runner =
            fibers().withUserConfiguration(Contexts.Database.class).withBean(Writer.class);
    private final CountDownLatch inserted = new CountDownLatch(1);

    interface Step {
        void run() throws InterruptedException;
    }

    static class Writer {
        private final JdbcTemplate jdbc;

        Writer(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @FiberAsync
        @Transactional
        public Fiber<Void> write(Step then) throws InterruptedException {
            jdbc.update("insert into item values (1)");
            then.run();
            return Fiber.completed(null);
        }

        @FiberAsync
        @Transactional(noRollbackFor = RuntimeException.class)
        public Fiber<Void> writeStubbornly(Step then) throws InterruptedException {
            return write(then);
        }

        @FiberAsync
        @Transactional
        public CompletableFuture<String> writeAndChain(CompletableFuture<String> rest) {
            jdbc.update("insert into item values (1)");
            return rest;
        }

        @FiberAsync
        @Transactional
        public Future<String> commitAndRelay(Future<String> rest) {
            return rest;
        }

        @FiberAsync
        @Transactional(propagation = Propagation.SUPPORTS)
        public CompletableFuture<String> chainWithoutTransaction(CompletableFuture<String> rest) {
            return rest;
        }
    }

    private void sleeping() throws InterruptedException {
        inserted.countDown();
        sleepForEver();
    }

    private void neverBlocking() {
        inserted.countDown();
        while (!Thread.currentThread().isInterrupted()) {
            Thread.onSpinWait();
        }
    }

    private void swallowing() {
        try {
            sleeping();
        } catch (InterruptedException _) {
            // The fault under test.
        }
    }

    private void assertCancelRollsBack(ApplicationContext context, Fiber<?> fiber) throws Exception {
        inserted.await();
        assertThat(fiber.cancel(true)).isTrue();
        fiber.terminated().get();
        assertThat(rows(context.getBean(JdbcTemplate.class))).isZero();
    }

    @Test
    void transactionBeginsOnTheFiberAndCommitsBeforeTheFutureCompletes() {
        runner.run(context -> {
            context.getBean(Writer.class)
                    .write(() -> assertThat(TransactionSynchronizationManager.isActualTransactionActive())
                            .isTrue())
                    .get();
            assertThat(rows(context.getBean(JdbcTemplate.class))).isOne();
        });
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void bodyThatThrowsInterruptedExceptionRollsBackWithoutAnErrorInTheLog(CapturedOutput output) {
        runner.run(context ->
                assertCancelRollsBack(context, context.getBean(Writer.class).write(this::sleeping)));
        assertThat(output).doesNotContain("ERROR");
    }

    @Test
    void bodyThatNeverBlocksAgainRollsBackWithTheInterruptCleared() {
        CompletableFuture<Boolean> interruptedAtRollback = new CompletableFuture<>();
        runner.run(context ->
                assertCancelRollsBack(context, context.getBean(Writer.class).write(() -> {
                    TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                        @Override
                        public void beforeCompletion() {
                            interruptedAtRollback.complete(
                                    Thread.currentThread().isInterrupted());
                        }
                    });
                    neverBlocking();
                })));
        assertThat(interruptedAtRollback).isCompletedWithValue(false);
    }

    @Test
    void bodyThatSwallowsTheInterruptRollsBack() {
        runner.run(context ->
                assertCancelRollsBack(context, context.getBean(Writer.class).write(this::swallowing)));
    }

    @Test
    void rollbackRulesCannotCommitACancelledCall() {
        runner.run(context ->
                assertCancelRollsBack(context, context.getBean(Writer.class).writeStubbornly(this::swallowing)));
    }

    @Test
    void managerWithoutSynchronizationRollsBackToo() {
        runner.run(context -> {
            context.getBean(DataSourceTransactionManager.class)
                    .setTransactionSynchronization(DataSourceTransactionManager.SYNCHRONIZATION_NEVER);
            assertCancelRollsBack(context, context.getBean(Writer.class).write(this::swallowing));
        });
    }

    @Test
    void orTimeoutRollsBack() {
        runner.run(context -> {
            Fiber<Void> fiber = context.getBean(Writer.class).write(this::swallowing);
            inserted.await();
            assertThatThrownBy(fiber.orTimeout(1, TimeUnit.MILLISECONDS)::get)
                    .hasCauseInstanceOf(TimeoutException.class);
            fiber.terminated().get();
            assertThat(rows(context.getBean(JdbcTemplate.class))).isZero();
        });
    }

    @Test
    void plainFutureReturnedAfterACommitCanStillTimeOut() {
        runner.run(context -> {
            FutureTask<String> never = new FutureTask<>(() -> "never run");
            Fiber<String> fiber = (Fiber<String>) context.getBean(Writer.class).commitAndRelay(never);
            fiber.terminated().get();
            assertThatThrownBy(fiber.orTimeout(1, TimeUnit.MILLISECONDS)::get)
                    .hasCauseInstanceOf(TimeoutException.class);
            assertThat(never.isDone()).as("the future may be shared").isFalse();
        });
    }

    @Test
    void commitThatFailsAndRollsBackLeavesTheCallCancellable() {
        CompletableFuture<Void> rolledBack = new CompletableFuture<>();
        CompletableFuture<Void> proceed = new CompletableFuture<>();
        TransactionSynchronization failingFlush = new TransactionSynchronization() {
            @Override
            public void beforeCommit(boolean readOnly) {
                throw new IllegalStateException("stale");
            }

            @Override
            public void afterCompletion(int status) {
                rolledBack.complete(null);
                proceed.join();
            }
        };
        runner.run(context -> {
            Fiber<Void> fiber = context.getBean(Writer.class)
                    .write(() -> TransactionSynchronizationManager.registerSynchronization(failingFlush));
            rolledBack.get();
            boolean cancelled = fiber.cancel(true);
            proceed.complete(null);
            assertThat(cancelled).isTrue();
        });
    }

    @Test
    void cancelIsRefusedOnceTheCommitHasBegun() {
        runner.run(context -> {
            CompletableFuture<Void> proceed = new CompletableFuture<>();
            Fiber<Void> fiber = context.getBean(Writer.class)
                    .write(() ->
                            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                                @Override
                                public void beforeCompletion() {
                                    inserted.countDown();
                                    proceed.join();
                                }
                            }));
            inserted.await();

            assertThat(fiber.cancel(true)).isFalse();
            proceed.complete(null);
            fiber.get();
            assertThat(rows(context.getBean(JdbcTemplate.class))).isOne();
        });
    }

    @Test
    void rowExistsExactlyWhenCancelLostTheRace() {
        runner.run(context -> {
            Writer writer = context.getBean(Writer.class);
            JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
            Random random = new Random(20_251_231);
            for (int round = 0; round < 500; round++) {
                AtomicBoolean ending = new AtomicBoolean();
                int bodySpins = random.nextInt(2_000);
                Fiber<Void> fiber = writer.write(() -> {
                    ending.set(true);
                    spin(bodySpins);
                });
                while (!ending.get()) {
                    Thread.onSpinWait();
                }
                spin(random.nextInt(2_000));
                boolean cancelled = fiber.cancel(true);
                fiber.terminated().get();
                assertThat(jdbc.update("delete from item"))
                        .as("round %d", round)
                        .isEqualTo(cancelled ? 0 : 1);
            }
        });
    }

    private static void spin(int times) {
        for (int spin = 0; spin < times; spin++) {
            Thread.onSpinWait();
        }
    }

    @Test
    void chainedCallCanBeCancelledOnlyIfItCommittedNothing() {
        runner.run(context -> {
            Writer writer = context.getBean(Writer.class);
            CompletableFuture<String> rest = new CompletableFuture<>();
            Fiber<String> committed = (Fiber<String>) writer.writeAndChain(rest);
            Fiber<String> plain = (Fiber<String>) writer.chainWithoutTransaction(new CompletableFuture<>());
            committed.terminated().get();
            plain.terminated().get();

            assertThat(plain.cancel(true)).isTrue();
            assertThat(committed.cancel(true)).isFalse();
            rest.complete("done");
            assertThat(committed.get()).isEqualTo("done");
        });
    }

    /** Puts itself before all other advice, as the processor of Spring 7's {@code @Retryable} does. */
    @SuppressWarnings("serial")
    static class RetryingProcessor extends AbstractAdvisingBeanPostProcessor {
        RetryingProcessor() {
            setBeforeExistingAdvisors(true);
            MethodInterceptor retry = invocation -> {
                for (int attempt = 1; ; attempt++) {
                    try {
                        return ((ProxyMethodInvocation) invocation)
                                .invocableClone()
                                .proceed();
                    } catch (RuntimeException e) {
                        if (attempt == 3) {
                            throw e;
                        }
                    }
                }
            };
            advisor =
                    new DefaultPointcutAdvisor(AnnotationMatchingPointcut.forMethodAnnotation(FiberAsync.class), retry);
        }
    }

    @Test
    void retriedCallStaysCancellableAndIsNotRetriedAfterwards() {
        AtomicInteger attempts = new AtomicInteger();
        runner.withBean(RetryingProcessor.class)
                .run(context -> assertCancelRollsBack(
                        context, context.getBean(Writer.class).write(() -> {
                            if (attempts.incrementAndGet() == 1) {
                                throw new IllegalStateException("first attempt");
                            }
                            swallowing();
                        })));
        assertThat(attempts).hasValue(2);
    }

    @Test
    void transactionOfAnInnerProxyRollsBackToo() {
        runner.withUserConfiguration(InnerTransactions.class).run(context -> {
            JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
            assertCancelRollsBack(context, context.getBean(Store.class).write(jdbc, this::swallowing));
        });
    }

    static class Store {
        @FiberAsync
        public Fiber<Void> write(JdbcTemplate jdbc, Step then) throws InterruptedException {
            jdbc.update("insert into item values (1)");
            then.run();
            return Fiber.completed(null);
        }
    }

    /** Makes a bean that is a transactional proxy of its own, as a Spring Data repository is. */
    @Configuration(proxyBeanMethods = false)
    static class InnerTransactions {
        @Bean
        Store store(TransactionManager transactionManager) {
            ProxyFactory proxy = new ProxyFactory(new Store());
            proxy.addAdvice(
                    new TransactionInterceptor(transactionManager, new MatchAlwaysTransactionAttributeSource()));
            return (Store) proxy.getProxy();
        }
    }
}
