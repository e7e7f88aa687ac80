package io.fiberboot.internal.declaration;

import static java.util.Objects.requireNonNull;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.support.Spelling;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Finds the scheduler and the group that an annotation, a setting or an operator names, in any spelling. */
public final class SchedulerLookup {
    private final FiberSchedulers context;
    private final BiFunction<String, String, RuntimeException> mistake;

    /** A scheduler's name and manager, and perhaps one of its groups. */
    public record Found(
            String scheduler,
            FiberManager manager,
            @Nullable ScheduleGroup group) {}

    /**
     * Creates one for whoever has given the names.
     *
     * @param mistake makes the exception from a noun phrase, such as "the unknown group 'x'", and a cure
     */
    public SchedulerLookup(FiberSchedulers context, BiFunction<String, String, RuntimeException> mistake) {
        this.context = context;
        this.mistake = mistake;
    }

    /** Takes null for a name that was not given. The scheduler is then the default one, unless only another has the group. */
    public Found find(@Nullable String scheduler, @Nullable String group) {
        String preferred = scheduler == null ? FiberSchedulers.DEFAULT : schedulerName(scheduler);
        if (group == null) {
            return new Found(preferred, requireNonNull(context.managers().get(preferred)), null);
        }
        Map<String, Scheduler> searched = new LinkedHashMap<>(context.schedulers());
        if (scheduler != null) {
            searched.keySet().retainAll(List.of(preferred));
        }
        Map<String, Found> found = new LinkedHashMap<>();
        searched.forEach((name, owner) ->
                groupOf(owner, group).ifPresent(match -> found.put(name, new Found(name, owner.manager(), match))));
        if (found.isEmpty()) {
            throw unknownGroup(group, preferred, searched.values());
        }
        // One scheduler may be listed under several names.
        if (!found.containsKey(preferred)
                && found.values().stream().map(Found::group).distinct().count() > 1) {
            throw mistake.apply(
                    "the group " + Spelling.quote(group) + ", which several schedulers have",
                    "Rename it, or say which one is meant: " + String.join(", ", found.keySet()) + ".");
        }
        return found.getOrDefault(preferred, found.values().iterator().next());
    }

    /** Returns the group, if the scheduler has it. */
    public static Optional<ScheduleGroup> groupOf(Scheduler scheduler, String group) {
        return Spelling.find(group, groupNames(List.of(scheduler))).flatMap(scheduler::group);
    }

    private String schedulerName(String scheduler) {
        Collection<String> choices = context.managers().keySet();
        return Spelling.find(scheduler, choices)
                .orElseThrow(() -> mistake.apply(
                        "the unknown scheduler " + Spelling.quote(scheduler),
                        declareOrUse("fiber.schedulers", choices)));
    }

    private RuntimeException unknownGroup(String group, String owner, Collection<Scheduler> searched) {
        return mistake.apply(
                "the unknown group " + Spelling.quote(group),
                declareOrUse("fiber.schedulers." + owner + ".groups", groupNames(searched)));
    }

    private static String declareOrUse(String key, Collection<String> choices) {
        return "Declare it under " + key
                + (choices.isEmpty() ? "." : ", or use one of: " + String.join(", ", choices) + ".");
    }

    private static List<String> groupNames(Collection<Scheduler> schedulers) {
        return schedulers.stream()
                .flatMap(scheduler -> scheduler.groups().stream())
                .map(ScheduleGroup::name)
                .toList();
    }
}
