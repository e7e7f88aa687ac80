package io.fiberboot.libraries.woven;

import static io.fiberboot.libraries.Fixtures.cancelAndAwait;
import static io.fiberboot.libraries.Fixtures.fibers;
import static io.fiberboot.libraries.Fixtures.insert;
import static io.fiberboot.libraries.Fixtures.rows;
import static io.fiberboot.libraries.Fixtures.swallowInterrupt;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.libraries.Fixtures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.AdviceMode;
import org.springframework.context.annotation.Configuration;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;

/** The weaver's agent applies Spring's transaction aspect to this package. */
class AspectJModeTest {
    private final ApplicationContextRunner runner = fibers().withUserConfiguration(
                    Fixtures.Database.class, Weaving.class)
            .withBean(Writer.class);
    private final CountDownLatch reached = new CountDownLatch(1);

    @Configuration(proxyBeanMethods = false)
    @EnableTransactionManagement(mode = AdviceMode.ASPECTJ)
    static class Weaving {}

    static class Writer {
        @FiberAsync
        @Transactional
        public CompletableFuture<String> write(Runnable work, CompletableFuture<String> result) {
            work.run();
            return result;
        }

        @FiberAsync
        public Fiber<Void> writeTwice(Runnable work, Runnable between) {
            chunk(work);
            between.run();
            chunk(work);
            return Fiber.completed(null);
        }

        @Transactional
        void chunk(Runnable work) {
            work.run();
        }
    }

    @Test
    void cancelledCallRollsBack() {
        runner.run(context -> {
            Runnable work = () -> {
                insert(context);
                swallowInterrupt(reached);
            };
            cancelAndAwait(context.getBean(Writer.class).write(work, null), reached);
            assertThat(rows(context)).isZero();
        });
    }

    @Test
    void commitOfTheMethodsOwnTransactionSealsTheCall() {
        runner.run(context -> {
            CompletableFuture<String> result = new CompletableFuture<>();
            Fiber<String> call = (Fiber<String>) context.getBean(Writer.class).write(() -> insert(context), result);
            call.terminated().get();

            assertThat(call.cancel(true)).isFalse();
            result.complete("done");
            assertThat(call.get()).isEqualTo("done");
            assertThat(rows(context)).isOne();
        });
    }

    @Test
    void commitOfAnotherMethodLeavesTheCallCancellable() {
        runner.run(context -> {
            cancelAndAwait(
                    context.getBean(Writer.class).writeTwice(() -> insert(context), () -> swallowInterrupt(reached)),
                    reached);
            assertThat(rows(context)).isOne();
        });
    }
}
