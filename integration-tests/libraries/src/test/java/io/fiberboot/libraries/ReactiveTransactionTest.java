package io.fiberboot.libraries;

import static io.fiberboot.libraries.Fixtures.fibers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.internal.support.FiberSetupException;
import io.r2dbc.h2.H2ConnectionFactory;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Mono;

class ReactiveTransactionTest {
    private final R2dbcTransactionManager reactive =
            new R2dbcTransactionManager(H2ConnectionFactory.inMemory("reactive"));
    private final ApplicationContextRunner runner =
            fibers().withBean(R2dbcTransactionManager.class, () -> reactive).withBean(Mailer.class);

    static class Mailer {
        @FiberAsync(afterCommit = true)
        public Fiber<String> send() {
            return Fiber.completed("sent");
        }
    }

    @Test
    void afterCommitStopsTheStartUpOfAnApplicationWithOnlyReactiveTransactions() {
        runner.run(context -> assertThat(context)
                .getFailure()
                .isInstanceOf(FiberSetupException.class)
                .hasMessageContainingAll("Mailer.send()", "reactive", "doOnSuccess"));
    }

    @Test
    void withBothKindsOnlyTheCallFromAReactiveTransactionIsRefused() {
        runner.withUserConfiguration(Fixtures.Database.class).run(context -> {
            Mailer mailer = context.getBean(Mailer.class);
            Mono<?> transaction = TransactionalOperator.create(reactive).transactional(Mono.fromCallable(mailer::send));
            assertThatThrownBy(transaction::block).hasMessageContainingAll("Mailer.send()", "reactive code");

            TransactionTemplate blocking = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
            assertThat(Mono.fromCallable(() -> blocking.execute(_ -> mailer.send()))
                            .block()
                            .get())
                    .isEqualTo("sent");
            assertThat(mailer.send().get()).isEqualTo("sent");
        });
    }
}
