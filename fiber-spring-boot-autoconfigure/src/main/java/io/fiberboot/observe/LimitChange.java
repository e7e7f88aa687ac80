package io.fiberboot.observe;

import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.carrier.RuntimeManager;
import io.fiberboot.internal.support.Spelling;
import io.fiberboot.scheduler.GroupLimits;
import io.fiberboot.scheduler.ScheduleGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an operator has asked to change. Each part is checked as it is added, and throws an
 * {@link IllegalArgumentException} that says why, so that nothing is changed unless all is.
 */
final class LimitChange {
    private static final String NO_LIMIT = "none";

    private final List<Runnable> steps = new ArrayList<>();

    void capacity(FiberManager manager, String capacity) {
        int checked = number("capacity", capacity, 1);
        steps.add(() -> manager.setCapacity(checked));
    }

    /** Keeps the limits that are null. */
    void limits(
            ScheduleGroup group,
            @Nullable String maxConcurrency,
            @Nullable String queueCapacity,
            @Nullable String maxWait) {
        GroupLimits present = group.limits();
        GroupLimits next = new GroupLimits(
                maxConcurrency == null ? present.maxConcurrency() : number("maxConcurrency", maxConcurrency, 1),
                queueCapacity == null ? present.queueCapacity() : number("queueCapacity", queueCapacity, 0),
                maxWait == null ? present.maxWait() : duration(maxWait));
        steps.add(() -> group.setLimits(next));
    }

    void weight(Collection<FiberManager> managers, @Nullable String tenant, @Nullable String weight) {
        if (tenant == null || weight == null || tenant.isBlank()) {
            throw new IllegalArgumentException("Give both a tenant and its weight.");
        }
        Map<String, Integer> change = Map.of(tenant, number("weight", weight, 1));
        steps.add(() ->
                managers.forEach(manager -> RuntimeManager.of(manager).weights().change(change)));
    }

    void apply() {
        if (steps.isEmpty()) {
            throw new IllegalArgumentException("Give a capacity, a tenant with its weight, or a group with any of"
                    + " maxConcurrency, queueCapacity and maxWait.");
        }
        steps.forEach(Runnable::run);
    }

    private static int number(String name, String text, int least) {
        String digits = text.strip();
        if (!digits.matches("\\d{1,10}")
                || Long.parseLong(digits) < least
                || Long.parseLong(digits) > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(name + " must be a whole number, " + least + " or more.");
        }
        return Integer.parseInt(digits);
    }

    private static @Nullable Duration duration(String text) {
        return text.strip().equalsIgnoreCase(NO_LIMIT)
                ? null
                : Spelling.duration(text)
                        .filter(Duration::isPositive)
                        .orElseThrow(() -> new IllegalArgumentException(
                                "maxWait must be a positive duration with its unit, such as 30s, or " + NO_LIMIT
                                        + "."));
    }
}
