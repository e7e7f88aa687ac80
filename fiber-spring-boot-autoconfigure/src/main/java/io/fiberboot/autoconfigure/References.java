package io.fiberboot.autoconfigure;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.internal.declaration.SchedulerLookup;
import io.fiberboot.internal.support.FiberSetupException;
import io.fiberboot.internal.support.Priorities;
import org.jspecify.annotations.Nullable;

/** Finds the scheduler, group or priority that a key of some section names, or throws a {@link FiberSetupException}. */
record References(FiberSchedulers schedulers, FiberConfigurationProperties properties) {
    /** Takes null for a key that is not set. */
    SchedulerLookup.Found find(String section, @Nullable String scheduler, @Nullable String group) {
        SchedulerLookup.Found found = lookup(section + ".scheduler").find(scheduler, null);
        return group == null ? found : lookup(section + ".group").find(scheduler, group);
    }

    private SchedulerLookup lookup(String key) {
        return new SchedulerLookup(
                schedulers,
                (what, cure) -> new FiberSetupException("The setting " + key + " names " + what + ".", cure));
    }

    int priority(String section, String text) {
        Priorities priorities = new Priorities(properties.priorities());
        return priorities
                .find(text)
                .orElseThrow(() -> new FiberSetupException(
                        "The setting " + section + ".priority = '" + text + "' is no priority.", priorities.choices()));
    }
}
