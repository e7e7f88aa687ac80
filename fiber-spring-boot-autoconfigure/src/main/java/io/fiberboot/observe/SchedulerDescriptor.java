package io.fiberboot.observe;

import static io.fiberboot.observe.Vocabulary.millis;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ManagerStatistics;
import io.fiberboot.fiber.ManagerStatistics.CarrierStatistics;
import io.fiberboot.fiber.ThreadPriority;
import io.fiberboot.scheduler.GroupLimits;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import io.fiberboot.scheduler.SchedulerPolicy;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler as the endpoint shows it. The counts are those of {@link ManagerStatistics}.
 *
 * @hidden
 */
public record SchedulerDescriptor(
        String name,
        Policy policy,
        int unfinished,
        int admitted,
        List<Carrier> carriers,
        List<Group> groups,
        List<TenantDescriptor> tenants) {

    /**
     * The settings. The last three are null for a manager that has no scheduler.
     *
     * @hidden
     */
    public record Policy(
            String algorithm,
            int threads,
            int capacity,
            @Nullable Integer spareThreads,
            @Nullable ThreadPriority threadPriority,
            @Nullable Double timeSliceMillis) {

        static Policy of(FiberManager manager, @Nullable SchedulerPolicy policy) {
            String algorithm = manager.algorithmType().getName();
            return policy == null
                    ? new Policy(algorithm, manager.threads(), manager.capacity(), null, null, null)
                    : new Policy(
                            algorithm,
                            policy.threads(),
                            manager.capacity(),
                            policy.spareThreads(),
                            policy.threadPriority(),
                            millis(policy.timeSlice()));
        }
    }

    /**
     * A carrier, with the id of the fiber that it is running, if any.
     *
     * @hidden
     */
    public record Carrier(
            String name,
            long switches,
            long migrations,
            double busyMillis,
            @Nullable Long running) {
        static Carrier of(CarrierStatistics carrier) {
            Fiber<?> running = carrier.running();
            return new Carrier(
                    carrier.name(),
                    carrier.switches(),
                    carrier.migrations(),
                    millis(carrier.busy()),
                    running == null ? null : running.id());
        }
    }

    /**
     * A named group, with its limits.
     *
     * @hidden
     */
    public record Group(
            String name,
            int running,
            int waiting,
            int maxConcurrency,
            int queueCapacity,
            @Nullable Double maxWaitMillis) {
        static Group of(ScheduleGroup group) {
            GroupLimits limits = group.limits();
            Duration maxWait = limits.maxWait();
            return new Group(
                    group.name(),
                    group.running(),
                    group.waiting(),
                    limits.maxConcurrency(),
                    limits.queueCapacity(),
                    maxWait == null ? null : millis(maxWait));
        }
    }

    static SchedulerDescriptor of(String name, FiberManager manager, @Nullable Scheduler scheduler) {
        ManagerStatistics statistics = manager.statistics();
        return new SchedulerDescriptor(
                name,
                Policy.of(manager, scheduler == null ? null : scheduler.policy()),
                statistics.unfinished(),
                statistics.admitted(),
                statistics.carriers().stream().map(Carrier::of).toList(),
                scheduler == null
                        ? List.of()
                        : scheduler.groups().stream().map(Group::of).toList(),
                TenantDescriptor.busiestOf(manager));
    }
}
