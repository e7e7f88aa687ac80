package io.fiberboot.libraries;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Configuration;
import org.springframework.retry.annotation.Backoff;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.retry.annotation.Retryable;
import org.springframework.transaction.annotation.Transactional;

class SpringRetryTest extends RetryContract {

    @Configuration(proxyBeanMethods = false)
    @EnableRetry
    static class Library {}

    static class Service implements Retrying {
        @Override
        @FiberAsync
        @Retryable(backoff = @Backoff(delay = 1))
        public Future<Object> quickly(Callable<Object> work) throws Exception {
            return Fiber.completed(work.call());
        }

        @Override
        @FiberAsync
        @Retryable(backoff = @Backoff(delay = 3_600_000))
        public Future<Object> slowly(Callable<Object> work) throws Exception {
            return Fiber.completed(work.call());
        }

        @Override
        @FiberAsync
        @Retryable(backoff = @Backoff(delay = 3_600_000))
        @Transactional
        public Future<Object> slowlyInTransaction(Callable<Object> work) throws Exception {
            return Fiber.completed(work.call());
        }
    }

    static class RetryingClient implements Client {
        @Override
        @Retryable(backoff = @Backoff(delay = 3_600_000))
        public Object slowly(Callable<Object> work) throws Exception {
            return work.call();
        }
    }

    @Override
    protected ApplicationContextRunner withLibrary(ApplicationContextRunner runner) {
        return runner.withUserConfiguration(Library.class)
                .withBean(Service.class)
                .withBean(RetryingClient.class);
    }
}
