package io.fiberboot.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.carrier.WorkControl;
import io.fiberboot.internal.support.Drain;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.function.IntSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;

/**
 * Drains all of a context's schedulers together when it stops, and reopens them if it starts again. They take work
 * from their creation, so that a bean may call an annotated method while the context is still starting.
 *
 * <p>Some executors and listener containers end their tasks only when they are destroyed. A closing context therefore
 * destroys those first, and finishes the drain before it destroys any other bean.
 */
final class FiberLifecycle implements SmartLifecycle, BeanFactoryAware, ApplicationListener<ContextClosedEvent> {
    private static final Log log = LogFactory.getLog(FiberLifecycle.class);

    /** For interrupted fibers to roll back, while their DataSource is still open. */
    private static final Duration UNWINDING = Duration.ofSeconds(2);

    private final List<FiberManager> managers;
    private final Drain drain;
    private final Duration timeout;
    private @Nullable LateBeans late;
    private LongLivedTasks longLived = new LongLivedTasks();
    private volatile boolean running;
    private volatile boolean closing;

    /** The executors for whose tasks the schedulers have stayed open. */
    private volatile List<String> lateExecutors = List.of();

    FiberLifecycle(Collection<FiberManager> managers, Duration timeout) {
        this.managers = managers.stream().distinct().toList();
        this.drain = new Drain(managers);
        this.timeout = timeout;
    }

    @Override
    public void setBeanFactory(BeanFactory beans) {
        this.late = new LateBeans((DefaultListableBeanFactory) beans);
        this.longLived = beans.getBean(SchedulerFactory.BEAN_NAME, SchedulerFactory.class)
                .longLivedTasks();
    }

    @Override
    public void start() {
        drain.reopen();
        running = true;
    }

    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        // A child context's events arrive here too.
        if (event.getApplicationContext().getAutowireCapableBeanFactory() == late().beans()) {
            closing = true;
            late().beforeDestruction(() -> ignoringEarlierInterrupt(this::finishLateTasks));
        }
    }

    /** Blocks, so Spring's timeout for the phase cannot cut the drain short and close the DataSource under it. */
    @Override
    public void stop() {
        try {
            lateExecutors = closing ? late().runningExecutors() : List.of();
            ignoringEarlierInterrupt(lateExecutors.isEmpty() ? this::drain : this::drainButStayOpen);
        } finally {
            running = false;
        }
    }

    private void drain() {
        drain.refuseOutsiders();
        if (!await(timeout, longLived::count)) {
            cancelRemaining();
        }
    }

    /** Accepted calls may need what stops in a later phase, such as a Redis client, so they are waited for now. */
    private void drainButStayOpen() {
        List<Fiber<?>> accepted =
                managers.stream().flatMap(manager -> manager.fibers().stream()).toList();
        // If only later calls are left, they have not had their time yet.
        if (!await(timeout, longLived::count)
                && accepted.stream().anyMatch(fiber -> !fiber.isDone() && !longLived.contains(fiber))) {
            cancelRemaining();
            drain.reopen();
        }
    }

    private void finishLateTasks() {
        if (!lateExecutors.isEmpty()) {
            late().destroy(lateExecutors);
            drain();
        }
        if (longLived.count() > 0) {
            late().destroy(late().stoppedBefore(getPhase()));
            var _ = await(UNWINDING, () -> 0);
        }
    }

    private void cancelRemaining() {
        WorkControl.Cancelled cancelled = drain.cancelRemaining();
        int stragglers = await(UNWINDING, () -> 0)
                ? 0
                : managers.stream().mapToInt(manager -> manager.fibers().size()).sum();
        log.warn(
                "Fibers did not finish within fiber.shutdown-timeout (%d ms): %d cancelled before they started, %d interrupted, %d still running"
                        .formatted(timeout.toMillis(), cancelled.notStarted(), cancelled.interrupted(), stragglers));
    }

    private boolean await(Duration limit, IntSupplier excused) {
        try {
            return drain.await(limit, excused);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** An interrupt from before the shutdown is no request to give up accepted work. */
    private static void ignoringEarlierInterrupt(Runnable step) {
        boolean interrupted = Thread.interrupted();
        try {
            step.run();
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private LateBeans late() {
        return requireNonNull(late);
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

    /** Keeps fibers running while Spring Framework 7 pauses the context. Framework 6 has no such method to override. */
    @SuppressWarnings({"MissingOverride", "UnusedMethod"})
    public boolean isPauseable() {
        return false;
    }

    /** The close must be known before {@link #stop}, even if the application delivers its events on an executor. */
    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }
}
