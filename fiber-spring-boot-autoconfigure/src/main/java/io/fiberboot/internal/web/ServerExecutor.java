package io.fiberboot.internal.web;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.carrier.RuntimeManager;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Runs each of a server's tasks on a fiber. A task is a socket with something to read, and may be an urgent request or
 * mere noise. Until a filter knows which, it belongs to the server's own route and has a {@link BorrowedPriority}. So
 * such tasks get one route's share of the carriers beside any flood, and no more than that in a flood of their own.
 */
final class ServerExecutor implements Executor {
    private static final Log log = LogFactory.getLog(ServerExecutor.class);

    private final Supplier<Requests> requests;
    private final Map<Thread, Fiber<?>> running = new ConcurrentHashMap<>();

    ServerExecutor(Supplier<Requests> requests) {
        this.requests = requests;
    }

    /** A full scheduler refuses no task, which the server would answer by closing the socket. */
    @Override
    public void execute(Runnable task) {
        Requests server = requests.get();
        RuntimeManager manager = RuntimeManager.of(server.manager);
        BorrowedPriority borrowed = new BorrowedPriority(manager);
        var _ = manager.fiber()
                .name("web")
                .required()
                .attributes(server.serverTask)
                .decorator(UnaryOperator.identity())
                .properties(borrowed::lendTo)
                .spawn(() -> run(task, borrowed));
    }

    private void run(Runnable task, BorrowedPriority borrowed) {
        borrowed.taskBegins();
        running.put(Thread.currentThread(), ThisFiber.current().orElseThrow());
        try {
            task.run();
        } catch (RuntimeException | Error failure) {
            log.error("A task of the web server failed", failure);
        } finally {
            running.remove(Thread.currentThread());
        }
    }

    /** A task may go on to the next request of its connection, which must not have the last one's route or deadline. */
    void beforeRequest() {
        RuntimeManager manager = Caller.manager();
        if (manager != null && Caller.attributes().isRequest()) {
            BorrowedPriority.waitAsServerTask(manager, requests.get().serverTask, 0);
        }
    }

    Map<Thread, Fiber<?>> running() {
        return Map.copyOf(running);
    }
}
