package io.fiberboot.fiber;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A future for which fibers wait in the order that they came, and for which a thread that has made itself a carrier
 * waits by running fibers. The stages derived from it are the same.
 */
class Stage<T extends @Nullable Object> extends CompletableFuture<T> {
    private static final VarHandle JOINERS = Handles.find(MethodHandles.lookup(), "joiners", Queue.class);

    private volatile @Nullable Queue<FiberContext> joiners;

    @Override
    public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
        return new Stage<>();
    }

    @Override
    public T join() {
        FiberContext waiter = isDone() ? null : scheduledCaller();
        if (waiter != null) {
            joiners().add(waiter);
            boolean interrupted = false;
            while (!isDone()) {
                interrupted |= Thread.interrupted();
                waiter.park(this, Algorithm.NO_DEADLINE);
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        return super.join();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        FiberContext waiter = isDone() ? null : scheduledCaller();
        if (waiter != null) {
            await(waiter, Algorithm.NO_DEADLINE);
        }
        return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        FiberContext waiter = isDone() ? null : scheduledCaller();
        if (waiter == null) {
            return super.get(timeout, unit);
        }
        await(waiter, Deadlines.after(unit.toNanos(timeout)));
        return super.get(0, unit);
    }

    private void await(FiberContext waiter, long deadline) throws InterruptedException {
        Queue<FiberContext> queue = joiners();
        queue.add(waiter);
        while (!isDone()) {
            boolean interrupted = Thread.interrupted();
            if (interrupted || Deadlines.hasPassed(deadline)) {
                queue.remove(waiter);
                if (interrupted) {
                    throw new InterruptedException();
                }
                return;
            }
            waiter.park(this, deadline);
        }
    }

    private @Nullable FiberContext scheduledCaller() {
        Worker worker = StackHeadroom.requireForCaller();
        if (worker == null) {
            return Thread.currentThread().isVirtual() || Runner.currentHost() == null ? null : Runner.activeContext();
        }
        if (worker.task == this) {
            throw worker.broken("cannot wait for itself");
        }
        return worker;
    }

    /** A {@code CompletableFuture} wakes the last waiter first, so all of ours share one of its callbacks. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot fail.
    private Queue<FiberContext> joiners() {
        Queue<FiberContext> present = joiners;
        if (present != null) {
            return present;
        }
        Queue<FiberContext> created = new ConcurrentLinkedQueue<>();
        if (JOINERS.compareAndSet(this, null, created)) {
            handle((_, _) -> {
                for (FiberContext waiter = created.poll(); waiter != null; waiter = created.poll()) {
                    waiter.unpark();
                }
                return Boolean.TRUE;
            });
        }
        return requireNonNull(joiners);
    }
}
