package io.fiberboot.libraries.boot4;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.libraries.RetryContract;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Configuration;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.transaction.annotation.Transactional;

class FrameworkRetryTest extends RetryContract {

    @Configuration(proxyBeanMethods = false)
    @EnableResilientMethods
    static class Library {}

    static class Service implements Retrying {
        @Override
        @FiberAsync
        @Retryable(delay = 1)
        public Future<Object> quickly(Callable<Object> work) throws Exception {
            return Fiber.completed(work.call());
        }

        @Override
        @FiberAsync
        @Retryable(delay = 3_600_000)
        public Future<Object> slowly(Callable<Object> work) throws Exception {
            return Fiber.completed(work.call());
        }

        @Override
        @FiberAsync
        @Retryable(delay = 3_600_000)
        @Transactional
        public Future<Object> slowlyInTransaction(Callable<Object> work) throws Exception {
            return Fiber.completed(work.call());
        }
    }

    static class RetryingClient implements Client {
        @Override
        @Retryable(delay = 3_600_000)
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
