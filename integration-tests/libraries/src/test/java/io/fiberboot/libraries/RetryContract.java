package io.fiberboot.libraries;

import static io.fiberboot.libraries.Fixtures.cancelAndAwait;
import static io.fiberboot.libraries.Fixtures.fibers;
import static io.fiberboot.libraries.Fixtures.insert;
import static io.fiberboot.libraries.Fixtures.rows;
import static io.fiberboot.libraries.Fixtures.sleepForEver;
import static io.fiberboot.libraries.Fixtures.swallowInterrupt;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.ThisFiber;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** What holds for every library that retries on the calling thread. A slow back-off is longer than any test. */
public abstract class RetryContract {

    public interface Retrying {
        Future<Object> quickly(Callable<Object> work) throws Exception;

        Future<Object> slowly(Callable<Object> work) throws Exception;

        Future<Object> slowlyInTransaction(Callable<Object> work) throws Exception;
    }

    /** A bean that retries, and has no annotation of ours. */
    public interface Client {
        Object slowly(Callable<Object> work) throws Exception;
    }

    static class Caller {
        @FiberAsync
        public Fiber<Object> call(Callable<Object> work) throws Exception {
            return Fiber.completed(work.call());
        }
    }

    private final AtomicInteger attempts = new AtomicInteger();
    private final CountDownLatch reached = new CountDownLatch(1);

    /** Adds the library, a {@link Retrying} and a {@link Client}. */
    protected abstract ApplicationContextRunner withLibrary(ApplicationContextRunner runner);

    private ApplicationContextRunner runner() {
        return withLibrary(
                fibers().withUserConfiguration(Fixtures.Transactions.class).withBean(Caller.class));
    }

    private Object blockedAttempt() throws InterruptedException {
        attempts.incrementAndGet();
        reached.countDown();
        sleepForEver();
        return "never";
    }

    @Test
    void failedAttemptIsRepeatedOnTheSameFiber() {
        runner().run(context -> {
            Future<Object> call = context.getBean(Retrying.class).quickly(() -> {
                if (attempts.incrementAndGet() < 3) {
                    throw new IOException("not yet");
                }
                return ThisFiber.current().orElseThrow().id();
            });
            assertThat(call.get()).isEqualTo(((Fiber<?>) call).id());
        });
    }

    @Test
    void cancelledCallMakesNoFurtherAttempt() {
        runner().run(context -> cancelAndAwait(context.getBean(Retrying.class).quickly(this::blockedAttempt), reached));
        assertThat(attempts).hasValue(1);
    }

    @Test
    void cancelledCallDoesNotSleepThroughABackOff() {
        runner().run(context -> cancelAndAwait(context.getBean(Retrying.class).slowly(this::blockedAttempt), reached));
    }

    @Test
    void cancelledTransactionRollsBackAndDoesNotSleepThroughABackOff() {
        runner().run(context -> {
            Future<Object> call = context.getBean(Retrying.class).slowlyInTransaction(() -> {
                insert(context);
                swallowInterrupt(reached);
                return "half";
            });
            cancelAndAwait(call, reached);
            assertThat(rows(context)).isZero();
        });
    }

    @Test
    void beanThatTheBodyCallsStopsRetryingToo() {
        runner().run(context -> {
            Client client = context.getBean(Client.class);
            cancelAndAwait(context.getBean(Caller.class).call(() -> client.slowly(this::blockedAttempt)), reached);
        });
        assertThat(attempts).hasValue(1);
    }
}
