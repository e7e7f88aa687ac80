package io.fiberboot.annotation;

import static io.fiberboot.annotation.Contexts.fibers;
import static io.fiberboot.annotation.Contexts.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberState;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class AfterCommitTest {
    private final RecordingHandler handler = new RecordingHandler();
    private final ApplicationContextRunner runner = fibers().withUserConfiguration(Contexts.Database.class)
            .withBean(RowCounter.class)
            .withBean(RecordingHandler.class, () -> handler)
            .withPropertyValues(
                    "fiber.schedulers.default.groups.tight.max-concurrency=1",
                    "fiber.schedulers.default.groups.tight.max-wait=20ms");

    static class RowCounter {
        private final JdbcTemplate jdbc;

        RowCounter(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @FiberAsync(afterCommit = true)
        public Fiber<Integer> countLater() {
            return Fiber.completed(rows(jdbc));
        }

        @FiberAsync
        public Fiber<Integer> countNow() {
            return Fiber.completed(rows(jdbc));
        }

        @FiberAsync(afterCommit = true, group = "tight")
        public void later(Runnable work) {
            work.run();
        }
    }

    @Test
    void fiberStartsAtTheCommitAndSeesItsRows() {
        runner.run(context -> {
            RowCounter counter = context.getBean(RowCounter.class);
            Fiber<Integer> later = context.getBean(TransactionTemplate.class).execute(_ -> {
                Fiber<Integer> deferred = counter.countLater();
                context.getBean(JdbcTemplate.class).update("insert into item values (1)");
                assertThat(counter.countNow().join())
                        .as("the transaction does not travel")
                        .isZero();
                assertThat(deferred.fiberState()).isEqualTo(FiberState.ADMITTING);
                return deferred;
            });
            assertThat(later.get()).isOne();
        });
    }

    @Test
    void rollbackCancelsTheCallAndIsNoFailure() {
        AtomicBoolean ran = new AtomicBoolean();
        runner.run(context -> {
            RowCounter counter = context.getBean(RowCounter.class);
            Fiber<Integer> later = context.getBean(TransactionTemplate.class).execute(status -> {
                status.setRollbackOnly();
                counter.later(() -> ran.set(true));
                return counter.countLater();
            });
            assertThat(later.isCancelled()).isTrue();
        });
        assertThat(ran).isFalse();
        assertThat(handler.reports).isEmpty();
    }

    @Test
    void rollbackToASavepointCancelsOnlyTheCallsMadeSince() {
        runner.run(context -> {
            RowCounter counter = context.getBean(RowCounter.class);
            TransactionTemplate nested = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
            nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
            List<Fiber<Integer>> calls = new ArrayList<>();
            context.getBean(TransactionTemplate.class).executeWithoutResult(_ -> {
                calls.add(counter.countLater());
                nested.executeWithoutResult(status -> {
                    calls.add(counter.countLater());
                    status.setRollbackOnly();
                });
            });
            assertThat(calls.getFirst().get()).isZero();
            assertThat(calls.getLast().isCancelled()).isTrue();
        });
    }

    @Test
    void callOutsideATransactionStartsAtOnce() {
        runner.run(context ->
                assertThat(context.getBean(RowCounter.class).countLater().get()).isZero());
    }

    @Test
    void callsFromTheCallbacksOfACommitRun() {
        runner.run(context -> {
            RowCounter counter = context.getBean(RowCounter.class);
            List<Fiber<Integer>> calls = new ArrayList<>();
            context.getBean(TransactionTemplate.class)
                    .executeWithoutResult(_ ->
                            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                                @Override
                                public void afterCommit() {
                                    calls.add(counter.countLater());
                                }

                                @Override
                                public void afterCompletion(int status) {
                                    calls.add(counter.countLater());
                                }
                            }));
            assertThat(calls).extracting(Fiber::join).containsExactly(0, 0);
        });
    }

    @Test
    void voidCallThatIsRefusedAfterTheCommitReachesTheHandler() {
        runner.run(context -> {
            RowCounter counter = context.getBean(RowCounter.class);
            CompletableFuture<Void> gate = new CompletableFuture<>();
            context.getBean(TransactionTemplate.class).executeWithoutResult(_ -> {
                counter.later(gate::join);
                counter.later(() -> {});
            });
            assertThat(handler.next().failure())
                    .isInstanceOf(FiberRejectedException.class)
                    .hasMessageContaining("tight");
            gate.complete(null);
        });
    }
}
