package io.fiberboot.observe;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Collection;
import java.util.List;

/**
 * Publishes the meters under {@code fiber}.
 *
 * @hidden
 */
public final class FiberMeters {
    private FiberMeters() {}

    /** Registers the meters of the schedulers in each registry, and counts from now on. */
    public static FiberMonitoring publish(FiberSchedulers schedulers, Collection<? extends MeterRegistry> registries) {
        FiberMonitoring monitoring = new FiberMonitoring();
        for (MeterRegistry registry : registries) {
            schedulers.managers().values().forEach(FiberManager::keepTimings);
            monitoring.listen(
                    schedulers,
                    (name, manager) -> new SchedulerMeters(registry, name, manager, groupNames(schedulers, name)));
        }
        return monitoring;
    }

    private static List<String> groupNames(FiberSchedulers schedulers, String name) {
        Scheduler scheduler = schedulers.schedulers().get(name);
        return scheduler == null
                ? List.of()
                : scheduler.groups().stream().map(ScheduleGroup::name).toList();
    }
}
