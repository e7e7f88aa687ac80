package io.fiberboot.benchmarks.micro;

import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThisFiber;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;

/** Our fibers. */
final class Fibers extends Blocking {
    private final FiberManager manager;
    private final FiberBuilder[] byDepth = new FiberBuilder[10];

    Fibers(FiberManager manager, Order order) {
        this.manager = manager;
        Arrays.setAll(byDepth, depth -> order.configure(manager.fiber(), depth));
    }

    @Override
    public void execute(Runnable task) {
        var _ = manager.spawn(task);
    }

    @Override
    Future<Long> fork(int depth, Callable<Long> body) {
        return byDepth[depth].spawn(body);
    }

    @Override
    void yieldNow() {
        ThisFiber.yieldNow();
    }

    @Override
    public void close() {
        manager.close();
    }
}
