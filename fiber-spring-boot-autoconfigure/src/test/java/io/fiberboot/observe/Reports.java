package io.fiberboot.observe;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import java.util.concurrent.Callable;

/** A service whose methods run what the test gives them. */
class Reports {
    @FiberAsync(priority = 10)
    public <T> Fiber<T> quote(Callable<T> body) throws Exception {
        return Fiber.completed(body.call());
    }

    @FiberAsync(priority = -10, group = "exports")
    public <T> Fiber<T> export(String secret, Callable<T> body) throws Exception {
        return Fiber.completed(body.call());
    }
}
