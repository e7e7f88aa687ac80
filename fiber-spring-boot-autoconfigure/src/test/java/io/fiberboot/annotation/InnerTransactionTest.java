package io.fiberboot.annotation;

import static io.fiberboot.annotation.Contexts.fibers;
import static io.fiberboot.annotation.Contexts.rows;
import static io.fiberboot.annotation.Contexts.sleepForEver;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThisFiber;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Transactions that the body begins, as opposed to the annotated method's own. */
class InnerTransactionTest {
    private final ApplicationContextRunner runner = fibers().withUserConfiguration(Contexts.Database.class)
            .withBean(Store.class)
            .withBean(Imports.class);
    private final CountDownLatch reached = new CountDownLatch(1);

    static class Store {
        private final JdbcTemplate jdbc;

        Store(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @Transactional
        public void write(Runnable then) {
            jdbc.update("insert into item values (1)");
            then.run();
        }

        @Transactional
        public void writeAndSleep(CountDownLatch written) throws InterruptedException {
            jdbc.update("insert into item values (1)");
            written.countDown();
            sleepForEver();
        }

        @Transactional
        public void recordEnd(long id) {
            jdbc.update("insert into item values (?)", id);
        }
    }

    static class Imports {
        private final Store journal;

        Imports(Store journal) {
            this.journal = journal;
        }

        @FiberAsync
        public Fiber<Void> run(Runnable work) {
            work.run();
            return Fiber.completed(null);
        }

        @FiberAsync
        public Fiber<Void> importAll(long id, List<Runnable> chunks) {
            try {
                chunks.forEach(Runnable::run);
                return Fiber.completed(null);
            } finally {
                ThisFiber.shielded(() -> journal.recordEnd(id));
            }
        }
    }

    private void swallowing() {
        reached.countDown();
        try {
            sleepForEver();
        } catch (InterruptedException _) {
            // The fault under test.
        }
    }

    private int rowsAfterCancelling(Fiber<?> call, ApplicationContext context) throws Exception {
        reached.await();
        assertThat(call.cancel(true)).isTrue();
        call.terminated().get();
        return rows(context.getBean(JdbcTemplate.class));
    }

    @Test
    void chunkThatHasCommittedStaysAndTheOneUnderWayRollsBack() {
        runner.run(context -> {
            Store store = context.getBean(Store.class);
            Fiber<Void> call = context.getBean(Imports.class).run(() -> {
                store.write(() -> {});
                store.write(this::swallowing);
            });
            assertThat(rowsAfterCancelling(call, context)).isOne();
        });
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void interruptRollsBackWithoutAnErrorInTheLog(CapturedOutput output) {
        CompletableFuture<Throwable> thrown = new CompletableFuture<>();
        runner.run(context -> {
            Fiber<Void> call = context.getBean(Imports.class)
                    .run(() -> thrown.complete(
                            catchThrowable(() -> context.getBean(Store.class).writeAndSleep(reached))));

            assertThat(rowsAfterCancelling(call, context)).isZero();
        });
        assertThat(thrown.join()).isInstanceOf(InterruptedException.class);
        assertThat(output).doesNotContain("overridden by commit exception");
    }

    @Test
    void callbackThatHangsAfterACommitCanBeCancelled() {
        TransactionSynchronization hanging = new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                swallowing();
            }
        };
        runner.run(context -> {
            Fiber<Void> call = context.getBean(Imports.class)
                    .run(() -> context.getBean(Store.class)
                            .write(() -> TransactionSynchronizationManager.registerSynchronization(hanging)));

            assertThat(rowsAfterCancelling(call, context)).isOne();
        });
    }

    @Test
    void noTransactionBeginsAfterACancellation() {
        AtomicBoolean began = new AtomicBoolean();
        runner.run(context -> {
            Fiber<Void> call = context.getBean(Imports.class).run(() -> {
                swallowing();
                context.getBean(Store.class).write(() -> began.set(true));
            });
            assertThat(rowsAfterCancelling(call, context)).isZero();
        });
        assertThat(began).isFalse();
    }

    @Test
    void templateOfAParentContextRollsBackOnAFiberWithoutAnAnnotation() {
        new ApplicationContextRunner()
                .withUserConfiguration(Contexts.Database.class)
                .run(parent -> fibers().withParent(parent).run(context -> {
                    Fiber<?> task = context.getBean(FiberManager.class)
                            .spawn(() -> parent.getBean(TransactionTemplate.class)
                                    .executeWithoutResult(_ -> {
                                        parent.getBean(JdbcTemplate.class).update("insert into item values (1)");
                                        swallowing();
                                    }));
                    assertThat(rowsAfterCancelling(task, parent)).isZero();
                }));
    }

    @Test
    void rollbackRunsWithoutTheInterruptWhichIsBackAfterwards() {
        List<Boolean> interrupted = new CopyOnWriteArrayList<>();
        TransactionSynchronization atRollback = new TransactionSynchronization() {
            @Override
            public void afterCompletion(int status) {
                interrupted.add(Thread.currentThread().isInterrupted());
            }
        };
        runner.run(context -> {
            Fiber<Void> call = context.getBean(Imports.class).run(() -> {
                try {
                    context.getBean(Store.class).write(() -> {
                        TransactionSynchronizationManager.registerSynchronization(atRollback);
                        swallowing();
                        Thread.currentThread().interrupt();
                        throw new IllegalStateException("interrupted");
                    });
                } finally {
                    interrupted.add(Thread.currentThread().isInterrupted());
                }
            });
            assertThat(rowsAfterCancelling(call, context)).isZero();
        });
        assertThat(interrupted).containsExactly(false, true);
    }

    @Test
    void shieldedCleanUpCommitsAfterACancellation() {
        runner.run(context -> {
            Runnable chunk = () -> context.getBean(Store.class).write(this::swallowing);
            rowsAfterCancelling(context.getBean(Imports.class).importAll(7, List.of(chunk)), context);

            assertThat(context.getBean(JdbcTemplate.class).queryForList("select id from item", Integer.class))
                    .containsExactly(7);
        });
    }

    @Test
    void noRowIsCommittedOnceCancelHasReturned() {
        runner.run(context -> {
            Store store = context.getBean(Store.class);
            JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
            for (int round = 0; round < 300; round++) {
                CountDownLatch writing = new CountDownLatch(1 + round % 3);
                Fiber<Void> call = context.getBean(Imports.class).run(() -> {
                    while (true) {
                        store.write(writing::countDown);
                    }
                });
                writing.await();
                while (!call.cancel(true)) {
                    // It gives up on a commit that takes seconds, as one may on a starved machine.
                    assertThat(call.isDone()).isFalse();
                }
                // The rows themselves: H2's count(*) has included one that was being rolled back.
                int atCancel = jdbc.queryForList("select id from item").size();
                call.terminated().get();
                assertThat(jdbc.update("delete from item"))
                        .as("round %d", round)
                        .isEqualTo(atCancel);
            }
        });
    }
}
