package io.fiberboot.scheduler;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.internal.concurrent.Admission;
import io.fiberboot.internal.concurrent.Alarm;
import io.fiberboot.internal.concurrent.Memory;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Plugs a group's {@link AdmissionQueue} into its manager, and gives up on fibers that wait in vain. */
final class GroupAdmission implements Admission<FiberContext> {
    /** Every queued fiber of every group. A deadlock may run through several groups and schedulers. */
    private static final Map<FiberContext, Wait> WAITS = new ConcurrentHashMap<>();

    final AdmissionQueue queue;

    private final FiberManager manager;
    private final String name;
    private final DeadlockDetector detector;

    /**
     * A fiber that waits in a group.
     *
     *
     * @param expiry the alarm of the group's {@code max-wait}
     */
    record Wait(
            GroupAdmission group, Fiber<?> fiber, @Nullable Alarm expiry) {}

    GroupAdmission(FiberManager manager, String name, GroupLimits limits) {
        this.manager = manager;
        this.name = name;
        this.queue = new AdmissionQueue(limits);
        this.detector = new DeadlockDetector(this, manager);
    }

    static @Nullable Wait waitOf(Fiber<?> fiber) {
        return WAITS.get(fiber.context());
    }

    static Collection<Wait> allWaits() {
        return WAITS.values();
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public void reserve(FiberContext fiber, boolean required) {
        // Deferred fibers are admitted without a look at the capacity, so a group must not promise more than that.
        if (!queue.reserve(fiber, required, manager.capacity())) {
            boolean byCapacity = queue.limits.maxConcurrency() > manager.capacity();
            String limit = byCapacity
                    ? "scheduler's capacity of " + manager.capacity()
                    : "max-concurrency of " + queue.limits.maxConcurrency();
            throw new FiberRejectedException(
                    byCapacity ? Reason.CAPACITY : Reason.QUEUE_FULL,
                    this + " is full: its " + limit + " and its queue-capacity of " + queue.limits.queueCapacity()
                            + " are used up. Try again later, or raise a limit.");
        }
    }

    @Override
    public boolean offer(FiberContext fiber) {
        return offer(fiber, queue.limits.maxWait());
    }

    private boolean offer(FiberContext fiber, @Nullable Duration maxWait) {
        AdmissionQueue.Offer offer = queue.offer(fiber);
        if (offer == AdmissionQueue.Offer.QUEUED) {
            beginWait(fiber, maxWait);
        }
        return offer == AdmissionQueue.Offer.ADMITTED;
    }

    @Override
    public void changed(FiberContext fiber) {
        queue.reposition(fiber);
    }

    @Override
    public @Nullable FiberContext leave(FiberContext fiber) {
        FiberContext next = queue.leave(fiber);
        endWait(fiber);
        if (next != null) {
            endWait(next);
        }
        return next;
    }

    /** Returns the same group for fibers that wait as long as it takes. */
    Admission<FiberContext> withoutMaxWait() {
        return new Admission<>() {
            @Override
            public String name() {
                return name;
            }

            @Override
            public void reserve(FiberContext fiber, boolean required) {
                GroupAdmission.this.reserve(fiber, required);
            }

            @Override
            public boolean offer(FiberContext fiber) {
                return GroupAdmission.this.offer(fiber, null);
            }

            @Override
            public void changed(FiberContext fiber) {
                GroupAdmission.this.changed(fiber);
            }

            @Override
            public @Nullable FiberContext leave(FiberContext fiber) {
                return GroupAdmission.this.leave(fiber);
            }
        };
    }

    void setLimits(GroupLimits limits) {
        for (FiberContext admitted : queue.setLimits(limits)) {
            endWait(admitted);
            manager.control().startAdmitted(admitted);
        }
    }

    /** Fails a fiber, if it is still waiting. */
    void giveUp(Fiber<?> fiber, Reason reason, String why) {
        FiberRejectedException rejection =
                new FiberRejectedException(reason, fiber.context() + " was not started. " + this + " " + why);
        // A second try would find the fiber gone from the queue, so all that needs memory comes first or persists.
        Runnable fail = Memory.persistent(() -> fiber.completeExceptionally(rejection));
        if (queue.evict(fiber.context())) {
            fail.run();
        }
    }

    private void beginWait(FiberContext context, @Nullable Duration maxWait) {
        Fiber<?> fiber = context.fiber().orElseThrow();
        Alarm expiry = maxWait == null ? null : manager.control().schedule(maxWait, () -> expire(fiber, maxWait));
        WAITS.put(context, new Wait(this, fiber, expiry));
        // It may have been admitted or cancelled since it was queued, by someone who found no wait to end.
        if (!queue.isQueued(context)) {
            endWait(context);
        }
        detector.watch();
    }

    private void expire(Fiber<?> fiber, Duration maxWait) {
        giveUp(
                fiber,
                Reason.WAIT_EXPIRED,
                "had no permit for it within its max-wait of " + maxWait.toMillis() + " ms.");
    }

    private static void endWait(FiberContext fiber) {
        Wait wait = WAITS.remove(fiber);
        if (wait != null && wait.expiry != null) {
            wait.expiry.cancel();
        }
    }

    @Override
    public String toString() {
        return "Group '" + name + "' of scheduler '" + manager.name() + "'";
    }
}
