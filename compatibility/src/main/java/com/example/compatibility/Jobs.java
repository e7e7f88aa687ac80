package com.example.compatibility;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThisFiber;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Jobs {
    private final JdbcTemplate jdbc;

    Jobs(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    @FiberAsync(priorityExpression = "#priority")
    public <T> Fiber<T> run(String priority, Callable<T> work) throws Exception {
        return Fiber.completed(work.call());
    }

    @FiberAsync(group = "exports")
    @Retryable(includes = IllegalArgumentException.class, delay = 1)
    @Transactional
    public <T> Fiber<T> export(Callable<T> then) throws Exception {
        jdbc.update("insert into item values (1)");
        return Fiber.completed(then.call());
    }

    @Async
    public CompletableFuture<String> plainAsync() {
        return CompletableFuture.completedFuture(where());
    }

    @Async("nightBatchFiberExecutor")
    public CompletableFuture<String> asyncOnFibers() {
        return CompletableFuture.completedFuture(where());
    }

    static String where() {
        return ThisFiber.manager()
                .map(FiberManager::name)
                .orElse(Thread.currentThread().isVirtual() ? "virtual" : "platform");
    }
}
