package io.fiberboot.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.support.FiberSetupException;
import io.fiberboot.internal.support.Priorities;
import io.fiberboot.internal.support.Spelling;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the scheduler, group or priority that a key of some section names, or throws a {@link FiberSetupException}. */
record References(FiberSchedulers schedulers, FiberConfigurationProperties properties) {
    FiberManager manager(String section, String scheduler) {
        return requireNonNull(schedulers.managers().get(schedulerName(section, scheduler)));
    }

    FiberManager managerOf(ScheduleGroup group) {
        return schedulers.schedulers().values().stream()
                .filter(scheduler -> scheduler.groups().contains(group))
                .findFirst()
                .orElseThrow()
                .manager();
    }

    /** Looks in the one scheduler or, given null, in all. */
    ScheduleGroup group(String section, @Nullable String scheduler, String group) {
        FiberSchedulers candidates = schedulers;
        if (scheduler != null) {
            String name = schedulerName(section, scheduler);
            Scheduler named = schedulers.schedulers().get(name);
            candidates = new FiberSchedulers(named == null ? Map.of() : Map.of(name, named), Map.of());
        }
        return candidates.group(
                group,
                (what, cure) -> new FiberSetupException("The setting " + section + ".group names " + what + ".", cure));
    }

    int priority(String section, String text) {
        Priorities priorities = new Priorities(properties.priorities());
        return priorities
                .find(text)
                .orElseThrow(() -> new FiberSetupException(
                        "The setting " + section + ".priority = '" + text + "' is no priority.", priorities.choices()));
    }

    private String schedulerName(String section, String scheduler) {
        return Spelling.find(scheduler, schedulers.managers().keySet())
                .orElseThrow(() -> new FiberSetupException(
                        "The setting " + section + ".scheduler = '" + scheduler + "' names no scheduler.",
                        "Declare it under fiber.schedulers, or use one of: "
                                + String.join(", ", schedulers.managers().keySet()) + "."));
    }
}
