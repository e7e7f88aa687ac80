package io.fiberboot.annotation;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.support.Spelling;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/** The schedulers of one application context, by the names that {@link FiberAsync#scheduler} takes. */
public final class FiberSchedulers {

    /** The name of the scheduler that always exists. */
    public static final String DEFAULT = "default";

    private final Map<String, Scheduler> schedulers;
    private final Map<String, FiberManager> managers;

    /**
     * Creates the list.
     *
     * @param schedulers the schedulers, by name
     * @param bareManagers managers that the application declared without a scheduler, by name
     */
    public FiberSchedulers(Map<String, Scheduler> schedulers, Map<String, FiberManager> bareManagers) {
        Map<String, FiberManager> all = new LinkedHashMap<>();
        schedulers.forEach((name, scheduler) -> all.put(name, scheduler.manager()));
        bareManagers.forEach(all::putIfAbsent);
        this.schedulers = Collections.unmodifiableMap(new LinkedHashMap<>(schedulers));
        this.managers = Collections.unmodifiableMap(all);
    }

    /** Returns the schedulers by name. */
    public Map<String, Scheduler> schedulers() {
        return schedulers;
    }

    /** Returns the manager of each scheduler by the same name, and also those managers that have no scheduler. */
    public Map<String, FiberManager> managers() {
        return managers;
    }

    /**
     * Finds a group by any spelling of its name: the default scheduler's, or else the only other one.
     *
     * @param mistake makes the exception from a noun phrase, such as "the unknown group 'x'", and a cure
     * @hidden
     */
    public ScheduleGroup group(String name, BiFunction<String, String, RuntimeException> mistake) {
        Map<String, ScheduleGroup> found = new LinkedHashMap<>();
        schedulers.forEach((owner, scheduler) -> groupOf(scheduler, name).ifPresent(group -> found.put(owner, group)));
        if (found.isEmpty()) {
            throw mistake.apply("the unknown group '" + name + "'", cureForUnknownGroup(DEFAULT, schedulers.keySet()));
        }
        if (found.size() > 1 && !found.containsKey(DEFAULT)) {
            throw mistake.apply(
                    "the group '" + name + "', which several schedulers have",
                    "Rename it in all but one of: " + String.join(", ", found.keySet()) + ".");
        }
        return found.getOrDefault(DEFAULT, found.values().iterator().next());
    }

    public static Optional<ScheduleGroup> groupOf(Scheduler scheduler, String anySpelling) {
        return Spelling.find(anySpelling, groupNames(scheduler)).flatMap(scheduler::group);
    }

    /** Takes the scheduler under which the group would be declared, and those that were searched. */
    public String cureForUnknownGroup(String owner, Collection<String> searched) {
        List<String> choices = searched.stream()
                .filter(schedulers::containsKey)
                .flatMap(name -> groupNames(requireNonNull(schedulers.get(name))).stream())
                .toList();
        return "Declare it under fiber.schedulers." + owner + ".groups"
                + (choices.isEmpty() ? "." : ", or use one of: " + String.join(", ", choices) + ".");
    }

    private static List<String> groupNames(Scheduler scheduler) {
        return scheduler.groups().stream().map(ScheduleGroup::name).toList();
    }
}
