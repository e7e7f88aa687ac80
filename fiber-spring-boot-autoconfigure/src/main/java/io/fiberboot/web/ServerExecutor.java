package io.fiberboot.web;

import io.fiberboot.fiber.FiberManager;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.util.function.SingletonSupplier;

/**
 * Runs each of a server's tasks on a fiber. A task is a socket with something to read, and may well be a health probe,
 * so it gets a {@link HeadStart}.
 */
final class ServerExecutor implements Executor {
    private static final Log log = LogFactory.getLog(ServerExecutor.class);

    private final Supplier<FiberManager> manager;
    private final Supplier<TimeBudget> budget;

    ServerExecutor(Supplier<FiberManager> manager) {
        this.manager = manager;
        this.budget = SingletonSupplier.of(() -> new TimeBudget(manager.get().threads(), System.nanoTime()));
    }

    /** A full scheduler refuses no task, which the server would answer by closing the socket. */
    @Override
    public void execute(Runnable task) {
        HeadStart headStart = new HeadStart(budget.get());
        var _ = manager.get()
                .fiber()
                .name("web")
                .required()
                .tenant(null)
                .decorator(UnaryOperator.identity())
                .properties(properties -> properties.inheritFrom(headStart))
                .spawn(() -> run(task, headStart));
    }

    private void run(Runnable task, HeadStart headStart) {
        try {
            headStart.run(task, manager.get());
        } catch (RuntimeException | Error failure) {
            log.error("A task of the web server failed", failure);
        }
    }
}
