package io.fiberboot.scheduler;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.carrier.ManagerSettings;
import io.fiberboot.internal.carrier.RuntimeManager;
import io.fiberboot.internal.platform.Preloader;
import io.fiberboot.scheduler.ReferenceCount.Kind;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A counted handle on a {@link FiberManager}, with a policy and groups. With no references left it refuses work from
 * outside, and is destroyed when its last task has ended. Until then one of its own tasks may reference it again.
 */
public final class Scheduler {
    private static final AtomicLong IDS = new AtomicLong();

    private final long id = IDS.getAndIncrement();
    private final SchedulerPolicy policy;
    private final FiberManager manager;
    private final ReferenceCount references;
    private final boolean ownedByRuntime;
    private final Map<String, ScheduleGroup> groups = new ConcurrentHashMap<>();

    private record Owner(Scheduler scheduler) implements RuntimeManager.Owner {}

    /** Detaches a scheduler at the end of a try-with-resources statement. */
    public interface Attachment extends AutoCloseable {
        /**
         * Detaches the scheduler. A second call does nothing.
         *
         * @throws IllegalStateException if it is not the caller's current scheduler
         */
        @Override
        void close();
    }

    Scheduler(SchedulerPolicy policy, Kind first, boolean ownedByRuntime) {
        this.policy = requireNonNull(policy, "policy");
        this.ownedByRuntime = ownedByRuntime;
        Preloader.load(Scheduler.class);
        // The default lives as long as this class, so it must not keep the loader of whoever first needed it.
        ClassLoader loader = ownedByRuntime
                ? Scheduler.class.getClassLoader()
                : Thread.currentThread().getContextClassLoader();
        ManagerSettings builder =
                policy.managerSettings("scheduler-" + id, loader).owner(new Owner(this));
        manager = (ownedByRuntime ? builder.threadsOnDemand() : builder).build();
        references = new ReferenceCount(
                first, manager::shutdown, RuntimeManager.of(manager).control()::reopen);
    }

    /**
     * Creates a scheduler with one reference, which {@link #release} gives back. It is not attached.
     *
     * @throws IllegalStateException if the JDK or the operating system does not allow the policy
     */
    public static Scheduler create(SchedulerPolicy policy) {
        return new Scheduler(policy, Kind.OWNED, false);
    }

    /**
     * Sets the policy of the default scheduler, which {@link CurrentScheduler} creates when it first needs one.
     *
     * @throws IllegalStateException if the default scheduler exists already
     */
    public static void setDefaultSchedulerPolicy(SchedulerPolicy policy) {
        DefaultScheduler.setPolicy(requireNonNull(policy, "policy"));
    }

    /** Restores the built-in policy for a default scheduler that is yet to be created. */
    public static void resetDefaultSchedulerPolicy() {
        DefaultScheduler.resetPolicy();
    }

    /** Returns a number that no other scheduler in this JVM has or will have. */
    public long id() {
        return id;
    }

    /** Returns the policy. */
    public SchedulerPolicy policy() {
        return policy;
    }

    /** Returns the manager, through which fibers are spawned with all their options. */
    public FiberManager manager() {
        return manager;
    }

    /** Returns the number of carriers. */
    public int numberOfVirtualProcessors() {
        return policy.threads();
    }

    /**
     * Adds a reference, which {@link #release} gives back, and returns the count.
     *
     * @throws IllegalStateException if the count is zero and the caller is not one of this scheduler's tasks
     */
    public int reference() {
        return acquire(Kind.OWNED, "referenced");
    }

    /**
     * Gives back a reference, and returns the count. It does not wait for the destruction.
     *
     * @throws IllegalStateException if it pairs with no {@link #create} or {@link #reference}
     */
    public int release() {
        int count = references.release(Kind.OWNED);
        if (count == ReferenceCount.REFUSED) {
            throw new IllegalStateException(this + " cannot be released: this release pairs with no create or"
                    + " reference. "
                    + (ownedByRuntime
                            ? "The default scheduler belongs to the runtime."
                            : "An attachment is given back by CurrentScheduler.detach()."));
        }
        return count;
    }

    /**
     * Makes this the caller's current scheduler and adds a reference. {@link CurrentScheduler#detach}, or closing the
     * result, undoes both.
     *
     * @throws IllegalStateException if it is current already, or if {@link #reference} would fail
     */
    public Attachment attach() {
        if (AttachStack.current() == this) {
            throw new IllegalStateException(this + " cannot be attached: it is already the current scheduler.");
        }
        acquire(Kind.ATTACHED, "attached");
        return AttachStack.push(this);
    }

    /**
     * Spawns a fiber.
     *
     * @throws FiberRejectedException if the scheduler is full, or has no references and the caller is not its task
     */
    public Fiber<@Nullable Void> scheduleTask(Runnable task) {
        return manager.spawn(task);
    }

    /** Creates a group with no name and no limits. The scheduler does not keep it. */
    public ScheduleGroup createScheduleGroup() {
        requireAlive();
        return new ScheduleGroup(manager, null, GroupLimits.NONE);
    }

    /**
     * Creates a group that {@link #group} finds for as long as the scheduler lives.
     *
     * @throws IllegalArgumentException if the name is blank or taken
     */
    public ScheduleGroup createScheduleGroup(String name, GroupLimits limits) {
        requireAlive();
        if (name.isBlank()) {
            throw new IllegalArgumentException("The name of a group must not be blank");
        }
        ScheduleGroup group = new ScheduleGroup(manager, name, requireNonNull(limits, "limits"));
        if (groups.putIfAbsent(name, group) != null) {
            throw new IllegalArgumentException(this + " already has a group named '" + name + "'");
        }
        return group;
    }

    /** Returns the group of that name. */
    public Optional<ScheduleGroup> group(String name) {
        return Optional.ofNullable(groups.get(name));
    }

    /** Returns the named groups, oldest first. */
    public List<ScheduleGroup> groups() {
        return groups.values().stream()
                .sorted(Comparator.comparingLong(ScheduleGroup::id))
                .toList();
    }

    /** Runs an action once, on a thread of its own, at the destruction; or at once on this one if that is past. */
    public void registerShutdownEvent(Runnable event) {
        manager.onTermination(event);
    }

    @Override
    public String toString() {
        return "Scheduler '" + manager.name() + "'";
    }

    /** Returns the scheduler whose task the caller is, or null. */
    static @Nullable Scheduler ofCallingFiber() {
        return ThisFiber.manager()
                                .map(RuntimeManager::of)
                                .flatMap(RuntimeManager::owner)
                                .orElse(null)
                        instanceof Owner owner
                ? owner.scheduler
                : null;
    }

    void detached() {
        references.release(Kind.ATTACHED);
    }

    private int acquire(Kind kind, String verb) {
        int count =
                manager.isTerminated() ? ReferenceCount.REFUSED : references.acquire(kind, ofCallingFiber() == this);
        if (count == ReferenceCount.REFUSED) {
            throw released("be " + verb);
        }
        return count;
    }

    private void requireAlive() {
        if (manager.isTerminated() || (references.isZero() && ofCallingFiber() != this)) {
            throw released("create a group");
        }
    }

    private IllegalStateException released(String action) {
        return new IllegalStateException(this + " cannot " + action + ": it has been released and its reference count"
                + " is zero. Only its own tasks may still use it.");
    }
}
