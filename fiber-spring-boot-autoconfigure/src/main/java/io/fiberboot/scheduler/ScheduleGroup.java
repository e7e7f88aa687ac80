package io.fiberboot.scheduler;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.internal.carrier.Spawner;
import io.fiberboot.internal.gate.Permit;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Related tasks in one scheduler, of which only so many run at once. The others wait before their body starts, so
 * they hold no thread and no connection. They are admitted by priority, with equals taking turns by tenant, and the
 * caller never blocks. Those that run inherit the priority of those that wait.
 */
public final class ScheduleGroup {
    /** The name of every group that was given none. */
    public static final String UNNAMED = "unnamed";

    private static final AtomicLong IDS = new AtomicLong();

    private final long id = IDS.getAndIncrement();
    private final FiberManager manager;
    private final GroupGate group;

    ScheduleGroup(FiberManager manager, @Nullable String name, GroupLimits limits) {
        this.manager = manager;
        this.group = new GroupGate(manager, name == null ? UNNAMED : name, limits);
    }

    /** Returns a number that no other group in this JVM has. */
    public long id() {
        return id;
    }

    /** Returns the name, or {@link #UNNAMED}. */
    public String name() {
        return group.name;
    }

    /** Returns the limits. */
    public GroupLimits limits() {
        return group.limits();
    }

    /**
     * Changes the limits. If they are higher, waiting fibers are admitted at once. If they are lower, nobody is
     * interrupted or dropped: the group only admits and accepts no more until it is within them. A new longest wait
     * holds for the fibers that come from now on.
     */
    public void setLimits(GroupLimits limits) {
        group.setLimits(requireNonNull(limits, "limits"));
    }

    /** Begins a fiber in this group. */
    public FiberBuilder fiber() {
        return Spawner.of(manager.fiber()).admission(new GroupAdmission(group, true));
    }

    /**
     * Begins a fiber that keeps its place past the group's {@code max-wait}, as nobody could be told that it has expired.
     *
     * @hidden
     */
    public FiberBuilder fiberWithoutMaxWait() {
        return Spawner.of(manager.fiber()).admission(new GroupAdmission(group, false));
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
     * Waits for a permit for code that is running already. A thread that has one of this group needs no second.
     *
     * @param caller what to call it in a message
     * @param patience how long to wait, or null for as long as the group allows
     * @throws FiberRejectedException if the group is full or the wait is too long
     * @throws java.util.concurrent.CancellationException if the caller is interrupted, which it then still is
     * @hidden
     */
    public Permit acquire(String caller, @Nullable Duration patience) {
        return group.acquire(caller, patience);
    }

    /** Counts the calls that hold a permit. */
    public int running() {
        return group.gate.read(List::size);
    }

    /** Counts the calls that have been accepted and hold no permit yet. */
    public int waiting() {
        return group.gate.withoutPermit();
    }

    @Override
    public String toString() {
        return group.toString();
    }
}
