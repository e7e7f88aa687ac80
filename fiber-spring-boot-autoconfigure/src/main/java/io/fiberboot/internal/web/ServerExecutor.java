package io.fiberboot.internal.web;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.carrier.RuntimeManager;
import io.fiberboot.internal.concurrent.CallAttributes;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.util.function.SingletonSupplier;

/**
 * Runs each of a server's tasks on a fiber. A task is a socket with something to read, and may well be urgent, so it gets a
 * {@link HeadStart}.
 *
 * <p>That costs a busy server a tenth of its throughput, as every task then sets out to overtake. So where only a health
 * probe can be urgent, which has some milliseconds to spare, a task gets its head start only once it is kept waiting.
 */
final class ServerExecutor implements Executor {
    private static final Log log = LogFactory.getLog(ServerExecutor.class);

    /** A little more than the supervisor's tick, so that setting the alarm need not wake it. */
    private static final Duration PATIENCE = Duration.ofMillis(25);

    private final Supplier<FiberManager> manager;
    private final BooleanSupplier mayBeUrgent;
    private final Supplier<TimeBudget> budget;
    private final Map<Thread, Fiber<?>> running = new ConcurrentHashMap<>();

    ServerExecutor(Supplier<FiberManager> manager, BooleanSupplier mayBeUrgent) {
        this.manager = manager;
        this.mayBeUrgent = mayBeUrgent;
        this.budget = SingletonSupplier.of(() -> new TimeBudget(manager.get().threads(), System.nanoTime()));
    }

    /** A full scheduler refuses no task, which the server would answer by closing the socket. */
    @Override
    public void execute(Runnable task) {
        HeadStart headStart = new HeadStart(budget.get());
        boolean atOnce = mayBeUrgent.getAsBoolean();
        var _ = RuntimeManager.of(manager.get())
                .fiber()
                .name("web")
                .required()
                .attributes(CallAttributes.DEFAULT)
                .decorator(UnaryOperator.identity())
                .properties(properties -> {
                    if (atOnce) {
                        headStart.lendTo(properties);
                    } else {
                        lendIfLate(headStart, properties);
                    }
                })
                .spawn(() -> run(task, headStart));
    }

    private void lendIfLate(HeadStart headStart, FiberProperties properties) {
        headStart.expect(RuntimeManager.of(manager.get()).control().schedule(PATIENCE, () -> {
            if (headStart.lendTo(properties)) {
                properties.notifyInheritanceChanged();
            }
        }));
    }

    private void run(Runnable task, HeadStart headStart) {
        running.put(Thread.currentThread(), ThisFiber.current().orElseThrow());
        try {
            headStart.run(task, manager.get());
        } catch (RuntimeException | Error failure) {
            log.error("A task of the web server failed", failure);
        } finally {
            running.remove(Thread.currentThread());
        }
    }

    Map<Thread, Fiber<?>> running() {
        return Map.copyOf(running);
    }
}
