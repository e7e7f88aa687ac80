package io.fiberboot.web;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.concurrent.Alarm;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Runs each of a server's tasks on a fiber. A task is a socket with something to read, and may well be a health probe,
 * so it gets a {@link HeadStart}.
 *
 * <p>It may also be a WebSocket message, a TLS handshake or noise, which never reaches the filter, and with which any
 * client could keep the carriers from urgent work. So a head start is short, and those that lead to no request get a
 * sixteenth of the carriers' time between them. Beyond that, tasks begin at priority 0.
 */
final class ServerExecutor implements Executor {
    private static final Log log = LogFactory.getLog(ServerExecutor.class);

    /** Longer than a tick of the supervisor, which need therefore not be woken for the alarm. */
    private static final Duration LONGEST_HEAD_START = Duration.ofMillis(25);

    private static final int SHARE = 16;
    private static final long MOST_DEBT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Supplier<FiberManager> manager;

    /** When the head starts that led to no request will have been paid for. */
    private final AtomicLong paidAt = new AtomicLong(System.nanoTime());

    ServerExecutor(Supplier<FiberManager> manager) {
        this.manager = manager;
    }

    /** A full scheduler refuses no task, which the server would answer by closing the socket. */
    @Override
    public void execute(Runnable task) {
        HeadStart headStart = new HeadStart();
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
        FiberContext self = FiberContext.active();
        long began = System.nanoTime();
        try {
            if (paidAt.get() - began > MOST_DEBT_NANOS) {
                headStart.end(self.properties());
                self.become(0, null, true);
                task.run();
            } else {
                runAhead(task, headStart, self, began);
            }
        } catch (RuntimeException | Error failure) {
            log.error("A task of the web server failed", failure);
        }
    }

    private void runAhead(Runnable task, HeadStart headStart, FiberContext self, long began) {
        Alarm limit = manager.get().control().schedule(LONGEST_HEAD_START, () -> headStart.end(self.properties()));
        try {
            headStart.run(task, limit);
        } finally {
            limit.cancel();
            if (!headStart.wasForRequest()) {
                long now = System.nanoTime();
                long cost = Math.min(now - began, LONGEST_HEAD_START.toNanos())
                        * SHARE
                        / manager.get().threads();
                paidAt.updateAndGet(due -> (due - now > 0 ? due : now) + cost);
            }
        }
    }
}
