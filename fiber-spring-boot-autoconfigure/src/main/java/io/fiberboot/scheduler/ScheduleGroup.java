package io.fiberboot.scheduler;

import static java.util.Objects.requireNonNull;

import io.fiberboot.algorithm.PriorityReadyQueue;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberRejectedException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Related tasks in one scheduler, of which only so many run at once. The others wait before their body starts, so
 * they hold no thread and no connection. They are admitted in the order of a {@link PriorityReadyQueue}, with
 * equals taking turns by tenant, and the caller never blocks.
 */
public final class ScheduleGroup {
    /** The name of every group that was given none. */
    public static final String UNNAMED = "unnamed";

    private static final AtomicLong IDS = new AtomicLong();

    private final long id = IDS.getAndIncrement();
    private final FiberManager manager;
    private final GroupAdmission admission;

    ScheduleGroup(FiberManager manager, @Nullable String name, GroupLimits limits) {
        this.manager = manager;
        this.admission = new GroupAdmission(manager, name == null ? UNNAMED : name, limits);
    }

    /** Returns a number that no other group in this JVM has. */
    public long id() {
        return id;
    }

    /** Returns the name, or {@link #UNNAMED}. */
    public String name() {
        return admission.name();
    }

    /** Returns the limits. */
    public GroupLimits limits() {
        return admission.queue.limits;
    }

    /**
     * Changes the limits. If they are higher, waiting fibers are admitted at once. If they are lower, nobody is
     * interrupted or dropped: the group only admits and accepts no more until it is within them. A new longest wait
     * holds for the fibers that come from now on.
     */
    public void setLimits(GroupLimits limits) {
        admission.setLimits(requireNonNull(limits, "limits"));
    }

    /** Begins a fiber in this group. */
    public FiberBuilder fiber() {
        return manager.fiber().admission(admission);
    }

    /**
     * Begins a fiber that keeps its place past the group's {@code max-wait}, as nobody could be told that it has expired.
     *
     * @hidden
     */
    public FiberBuilder fiberWithoutMaxWait() {
        return manager.fiber().admission(admission.withoutMaxWait());
    }

    /**
     * Spawns a fiber in this group.
     *
     * @throws FiberRejectedException if the queue or the scheduler is full, or the scheduler is released
     */
    public Fiber<@Nullable Void> scheduleTask(Runnable task) {
        return fiber().spawn(task);
    }

    /**
     * Tells whether a fiber holds a permit.
     *
     * @hidden
     */
    public boolean hasAdmitted(Fiber<?> fiber) {
        return admission.queue.isHolder(fiber.context());
    }

    /** Counts the fibers that hold a permit. */
    public int running() {
        return admission.queue.running();
    }

    /** Counts the fibers that have been accepted and hold no permit yet. */
    public int waiting() {
        return admission.queue.waiting();
    }

    @Override
    public String toString() {
        return admission.toString();
    }
}
