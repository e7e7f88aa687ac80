package io.fiberboot.autoconfigure;

import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.internal.gate.Permit;
import io.fiberboot.scheduler.ScheduleGroup;
import java.time.Duration;
import java.util.concurrent.CompletableFuture.AsynchronousCompletionTask;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** A task given to {@code execute}. Its submitter holds no fiber, and so would never hear that it failed or did not run. */
final class ExecutedTask implements Runnable {
    private static final Log log = LogFactory.getLog(FiberTaskExecutor.class);
    private static final Duration PAUSE_AFTER_REFUSAL = Duration.ofMillis(50);

    private final Runnable task;
    private final Runnable decorated;
    private final String scheduler;
    private final @Nullable ScheduleGroup group;
    private volatile boolean started;

    ExecutedTask(Runnable task, Runnable decorated, String scheduler, @Nullable ScheduleGroup group) {
        this.task = task;
        this.decorated = decorated;
        this.scheduler = scheduler;
        this.group = group;
    }

    /** Tells whether the task is itself the future that its submitter holds. */
    boolean canBeFailed() {
        return task instanceof Future<?> && !hidesAFuture();
    }

    /** These tasks are futures, but their submitters hold another, which only running the task completes. */
    private boolean hidesAFuture() {
        return task instanceof AsynchronousCompletionTask
                || task.getClass().getNestHost() == ExecutorCompletionService.class;
    }

    @Override
    public void run() {
        started = true;
        decorated.run();
    }

    void ended(@Nullable Throwable failure) {
        if (failure == null) {
            return;
        }
        if (started) {
            log.error(this + " failed", failure);
        } else if (hidesAFuture()) {
            // It is started from the common pool so as not to inherit the few threads that deliver cancellations.
            ForkJoinPool.commonPool().execute(() -> Thread.startVirtualThread(this::runInterrupted));
        } else if (task instanceof Future<?> future) {
            future.cancel(false);
        } else {
            log.error(this + " did not start: " + failure);
        }
    }

    /** Ends the task at its first wait. That takes a plain thread, as a scheduler that shuts down starts no fiber. */
    private void runInterrupted() {
        try (Permit _ = group == null ? null : awaitPermit(group)) {
            Thread.currentThread().interrupt();
            decorated.run();
        }
    }

    private Permit awaitPermit(ScheduleGroup group) {
        while (true) {
            try {
                return group.acquire(toString(), null);
            } catch (FiberRejectedException _) {
                LockSupport.parkNanos(PAUSE_AFTER_REFUSAL.toNanos());
            }
        }
    }

    @Override
    public String toString() {
        return "Task " + task.getClass().getName() + " on scheduler '" + scheduler + "'";
    }
}
