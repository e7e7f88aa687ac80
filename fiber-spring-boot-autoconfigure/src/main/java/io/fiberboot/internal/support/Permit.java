package io.fiberboot.internal.support;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.scheduler.ScheduleGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A group's permit for code that is running already. A group admits only fibers that have not started, so one of those
 * stands in: it queues with the caller's priority and tenant, and then waits until the permit is closed. The two wait
 * for each other in ways that the runtime can see, so a deadlock through the group is still found.
 */
public final class Permit implements AutoCloseable {
    /** The groups under whose permits a thread acts. */
    private static final ThreadLocal<List<ScheduleGroup>> HELD = ThreadLocal.withInitial(ArrayList::new);

    private final ScheduleGroup group;

    private final CompletableFuture<Boolean> closed =
            ThisFiber.current().map(Fiber::<Boolean>newIncompleteFuture).orElseGet(CompletableFuture::new);

    private Permit(ScheduleGroup group) {
        this.group = group;
    }

    /**
     * Waits for a permit. A thread that has one of that group already needs no second.
     *
     * @param name that of the fiber which stands in
     * @param patience how long to wait, or null for as long as the group allows
     * @throws FiberRejectedException if the group is full or the wait is too long
     * @throws CancellationException if the caller is interrupted, which it then still is
     */
    public static Permit take(ScheduleGroup group, String name, @Nullable Duration patience) {
        Permit permit = new Permit(group);
        if (!HELD.get().contains(group)
                && ThisFiber.current().filter(group::hasAdmitted).isEmpty()) {
            permit.await(name, patience);
        }
        permit.enterThread();
        return permit;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callbacks cannot fail.
    private void await(String name, @Nullable Duration patience) {
        CompletableFuture<Boolean> started = new CompletableFuture<>();
        Fiber<Boolean> standIn = group.fiber()
                .name(name)
                .attributes(Caller.attributes())
                .decorator(UnaryOperator.identity())
                .spawn(() -> started.complete(true) && closed.join());
        CompletableFuture<Boolean> granted = standIn.newIncompleteFuture();
        started.thenAccept(granted::complete);
        standIn.whenComplete((_, failure) -> {
            if (failure != null) {
                granted.completeExceptionally(failure);
            }
        });
        try {
            awaitGrant(granted, name, patience);
        } catch (RuntimeException | Error noPermit) {
            closed.complete(true);
            standIn.cancel(false);
            throw noPermit;
        }
    }

    private void awaitGrant(CompletableFuture<Boolean> granted, String name, @Nullable Duration patience) {
        try {
            if (patience == null) {
                granted.get();
            } else {
                granted.get(TimeUnit.NANOSECONDS.convert(patience), TimeUnit.NANOSECONDS);
            }
        } catch (TimeoutException _) {
            throw new FiberRejectedException(
                    Reason.WAIT_EXPIRED, group + " had no permit for " + name + " within its max-wait.");
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new CancellationException(name + " was interrupted while it waited for a permit of " + group);
        } catch (ExecutionException e) {
            Throwable cause = requireNonNull(e.getCause());
            throw cause instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(cause);
        }
    }

    /** Says that the calling thread acts under this permit too. */
    public void enterThread() {
        HELD.get().add(group);
    }

    /** Says that it no longer does. Any thread may then {@link #release} the permit. */
    public void leaveThread() {
        HELD.get().remove(group);
    }

    public void release() {
        closed.complete(true);
    }

    @Override
    public void close() {
        leaveThread();
        release();
    }
}
