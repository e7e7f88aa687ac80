package io.fiberboot.scheduler;

import io.fiberboot.fiber.Fiber;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler on top of the caller's stack. Each thread and each fiber has a stack of its own, and a fiber's starts
 * with the scheduler that it runs on.
 */
public final class CurrentScheduler {
    private CurrentScheduler() {}

    /** Creates a scheduler and attaches it. {@link #detach} gives back its only reference. */
    public static Scheduler create(SchedulerPolicy policy) {
        Scheduler scheduler = new Scheduler(policy, ReferenceCount.Kind.ATTACHED, false);
        AttachStack.push(scheduler);
        return scheduler;
    }

    /**
     * Gives back the reference of the last attachment, and makes the scheduler below it current again.
     *
     * @throws IllegalStateException if the caller has attached none
     */
    public static void detach() {
        AttachStack.pop();
    }

    /** Returns the current scheduler. With none, it attaches the default one, which it creates if need be. */
    public static Scheduler get() {
        return AttachStack.currentOrDefault();
    }

    /** Returns the scheduler that the caller has attached or runs on. It neither attaches nor creates the default. */
    public static Optional<Scheduler> find() {
        return Optional.ofNullable(AttachStack.chosen());
    }

    /** Returns the id of the current scheduler, or -1 if there is none. */
    public static long id() {
        Scheduler current = AttachStack.current();
        return current == null ? -1 : current.id();
    }

    /** Returns the number of the current scheduler's carriers, or -1 if there is none. */
    public static int numberOfVirtualProcessors() {
        Scheduler current = AttachStack.current();
        return current == null ? -1 : current.numberOfVirtualProcessors();
    }

    /** Returns the policy of the scheduler that {@link #get} returns. */
    public static SchedulerPolicy policy() {
        return get().policy();
    }

    /** Spawns a fiber on the scheduler that {@link #get} returns. */
    public static Fiber<@Nullable Void> scheduleTask(Runnable task) {
        return get().scheduleTask(task);
    }

    /** Creates a group with no name and no limits in the scheduler that {@link #get} returns. */
    public static ScheduleGroup createScheduleGroup() {
        return get().createScheduleGroup();
    }

    /** Creates a named group in the scheduler that {@link #get} returns. */
    public static ScheduleGroup createScheduleGroup(String name, GroupLimits limits) {
        return get().createScheduleGroup(name, limits);
    }

    /**
     * Runs an action when the current scheduler is destroyed.
     *
     * @throws IllegalStateException if there is none
     */
    public static void registerShutdownEvent(Runnable event) {
        Scheduler current = AttachStack.current();
        if (current == null) {
            throw new IllegalStateException(
                    "Cannot register a shutdown event: no scheduler is attached to this thread.");
        }
        current.registerShutdownEvent(event);
    }
}
