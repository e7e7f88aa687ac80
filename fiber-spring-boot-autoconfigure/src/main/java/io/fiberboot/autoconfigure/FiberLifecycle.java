package io.fiberboot.autoconfigure;

import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.concurrent.WorkControl;
import io.fiberboot.internal.support.Drain;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;

/**
 * Drains all of a context's schedulers together when it stops, and reopens them if it starts again. They take work
 * from their creation, so that a bean may call an annotated method while the context is still starting.
 */
final class FiberLifecycle implements SmartLifecycle {
    private static final Log log = LogFactory.getLog(FiberLifecycle.class);

    /** For interrupted fibers to roll back, while their DataSource is still open. */
    private static final Duration UNWINDING = Duration.ofSeconds(2);

    private final List<FiberManager> managers;
    private final Duration timeout;
    private volatile @Nullable Drain drain;
    private volatile boolean running;

    FiberLifecycle(Collection<FiberManager> managers, Duration timeout) {
        this.managers = managers.stream().distinct().toList();
        this.timeout = timeout;
    }

    @Override
    public void start() {
        Drain stopped = drain;
        if (stopped != null) {
            stopped.reopen();
            drain = null;
        }
        running = true;
    }

    /** Blocks, so Spring's timeout for the phase cannot cut the drain short and close the DataSource under it. */
    @Override
    public void stop() {
        // An interrupt from before the shutdown is no request to give up accepted work.
        boolean interrupted = Thread.interrupted();
        Drain begun = Drain.begin(managers);
        drain = begun;
        try {
            if (!await(begun, timeout)) {
                cancelRemaining(begun);
            }
        } finally {
            running = false;
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void cancelRemaining(Drain begun) {
        WorkControl.Cancelled cancelled = begun.cancelRemaining();
        int stragglers = await(begun, UNWINDING)
                ? 0
                : managers.stream().mapToInt(manager -> manager.fibers().size()).sum();
        log.warn(
                "Fibers did not finish within fiber.shutdown-timeout (%d ms): %d cancelled before they started, %d interrupted, %d still running"
                        .formatted(timeout.toMillis(), cancelled.notStarted(), cancelled.interrupted(), stragglers));
    }

    private static boolean await(Drain drain, Duration limit) {
        try {
            return drain.await(limit);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Stops after the web server, message listeners and Spring's executors, whose last tasks may still submit. */
    @Override
    public int getPhase() {
        return ExecutorConfigurationSupport.DEFAULT_PHASE - 1;
    }
}
