package io.fiberboot.autoconfigure;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.scheduler.ScheduleGroup;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletableFuture.AsynchronousCompletionTask;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.TaskRejectedException;

/**
 * A scheduler as one of Spring's executors. A task takes the tenant of whoever submits it and, unless the executor has one,
 * the priority. The futures
 * that it returns are the fibers themselves.
 */
final class FiberTaskExecutor implements AsyncTaskExecutor {
    private static final Log log = LogFactory.getLog(FiberTaskExecutor.class);

    private final FiberManager manager;
    private final @Nullable ScheduleGroup group;
    private final @Nullable Integer priority;
    private final UnaryOperator<Runnable> decorator;
    private final LongLivedTasks longLived;

    FiberTaskExecutor(
            FiberManager manager,
            @Nullable ScheduleGroup group,
            @Nullable Integer priority,
            UnaryOperator<Runnable> decorator,
            LongLivedTasks longLived) {
        this.manager = manager;
        this.group = group;
        this.priority = priority;
        this.decorator = decorator;
        this.longLived = longLived;
    }

    @Override
    public void execute(Runnable task) {
        Unwatched unwatched = new Unwatched(task, decorator.apply(task));
        var _ = spawn(
                task,
                fiber -> fiber.decorator(UnaryOperator.identity())
                        .whenEnded(unwatched::ended)
                        .spawn(unwatched));
    }

    @Override
    public Future<?> submit(Runnable task) {
        return submitCompletable(task);
    }

    @Override
    public <T extends @Nullable Object> Future<T> submit(Callable<T> task) {
        return submitCompletable(task);
    }

    @Override
    @SuppressWarnings("NullAway") // Spring declares this Void as never null.
    public CompletableFuture<Void> submitCompletable(Runnable task) {
        return spawn(task, fiber -> fiber.decorator(decorator).spawn(task));
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> submitCompletable(Callable<T> task) {
        return spawn(task, fiber -> fiber.decorator(decorator).spawn(task));
    }

    private <T extends @Nullable Object> Fiber<T> spawn(Object task, Function<FiberBuilder, Fiber<T>> start) {
        FiberBuilder builder = (group == null ? manager.fiber() : group.fiber())
                .priority(priority == null ? Caller.attributes().priority() : priority);
        try {
            Fiber<T> fiber = start.apply(builder);
            longLived.addIfLongLived(task, fiber);
            return fiber;
        } catch (FiberRejectedException e) {
            throw new TaskRejectedException(String.valueOf(e.getMessage()), e);
        }
    }

    /** A task whose submitter holds no fiber, and so would never hear that it failed or did not run. */
    private final class Unwatched implements Runnable {
        private final Runnable task;
        private final Runnable decorated;
        private volatile boolean started;

        Unwatched(Runnable task, Runnable decorated) {
            this.task = task;
            this.decorated = decorated;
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
            String subject = "Task " + task.getClass().getName() + " on scheduler '" + manager.name() + "'";
            if (started) {
                log.error(subject + " failed", failure);
            } else if (task instanceof AsynchronousCompletionTask) {
                // Only running it can complete the future of supplyAsync. Interrupted, it ends at its first wait.
                // It is started from the common pool so as not to inherit the few threads that deliver cancellations.
                ForkJoinPool.commonPool()
                        .execute(() -> Thread.startVirtualThread(() -> {
                            Thread.currentThread().interrupt();
                            decorated.run();
                        }));
            } else if (task instanceof Future<?> future) {
                future.cancel(false);
            } else {
                log.error(subject + " did not start: " + failure);
            }
        }
    }
}
