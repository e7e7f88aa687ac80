package io.fiberboot.annotation;

import io.fiberboot.fiber.FiberManager;
import io.fiberboot.scheduler.Scheduler;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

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
}
