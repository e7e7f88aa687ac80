package io.fiberboot.database;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import java.util.concurrent.Callable;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Jobs {
    @FiberAsync(priority = -10)
    @Transactional
    public <T> Fiber<T> export(Callable<T> body) throws Exception {
        return Fiber.completed(body.call());
    }

    @FiberAsync
    public <T> Fiber<T> withoutTransaction(Callable<T> body) throws Exception {
        return Fiber.completed(body.call());
    }
}
