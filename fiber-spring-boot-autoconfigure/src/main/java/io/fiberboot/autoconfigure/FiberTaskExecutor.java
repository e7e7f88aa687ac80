package io.fiberboot.autoconfigure;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.scheduler.ScheduleGroup;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.interceptor.AsyncExecutionInterceptor;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.TaskRejectedException;

/**
 * A scheduler as one of Spring's executors. A task takes the tenant of whoever submits it and, unless the executor has one,
 * the priority. The futures that it returns are the fibers themselves.
 *
 * <p>A group's {@code max-wait} holds for a task whose submitter can be told that it has expired. Any other keeps its place.
 */
final class FiberTaskExecutor implements AsyncTaskExecutor {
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
        ExecutedTask executed = new ExecutedTask(task, decorator.apply(task), manager.name(), group);
        var _ = spawn(
                task,
                executed.canBeFailed(),
                fiber -> fiber.decorator(UnaryOperator.identity())
                        .whenEnded(executed::ended)
                        .spawn(executed));
    }

    @Override
    public Future<?> submit(Runnable task) {
        return submitCompletable(task);
    }

    @Override
    public <T extends @Nullable Object> Future<T> submit(Callable<T> task) {
        // A void @Async method comes this way, and Spring throws its future away.
        boolean watched = task.getClass().getNestHost() != AsyncExecutionInterceptor.class;
        return spawn(task, watched, fiber -> fiber.decorator(decorator).spawn(task));
    }

    @Override
    @SuppressWarnings("NullAway") // Spring declares this Void as never null.
    public CompletableFuture<Void> submitCompletable(Runnable task) {
        return spawn(task, true, fiber -> fiber.decorator(decorator).spawn(task));
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> submitCompletable(Callable<T> task) {
        return spawn(task, true, fiber -> fiber.decorator(decorator).spawn(task));
    }

    private <T extends @Nullable Object> Fiber<T> spawn(
            Object task, boolean mayExpire, Function<FiberBuilder, Fiber<T>> start) {
        FiberBuilder builder = newFiber(mayExpire)
                .priority(priority == null ? Caller.attributes().priority() : priority);
        try {
            Fiber<T> fiber = start.apply(builder);
            longLived.addIfLongLived(task, fiber);
            return fiber;
        } catch (FiberRejectedException e) {
            throw new TaskRejectedException(String.valueOf(e.getMessage()), e);
        }
    }

    private FiberBuilder newFiber(boolean mayExpire) {
        if (group == null) {
            return manager.fiber();
        }
        return mayExpire ? group.fiber() : group.fiberWithoutMaxWait();
    }
}
