package io.fiberboot.observe;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNullElse;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.internal.declaration.SchedulerLookup;
import io.fiberboot.internal.support.Spelling;
import io.fiberboot.internal.web.RouteUsage;
import io.fiberboot.scheduler.ScheduleGroup;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.lang.Nullable;

/**
 * Shows the schedulers and their live fibers and, if the operator allows it, promotes and cancels those and
 * changes limits.
 *
 * @hidden
 */
@Endpoint(id = "fibers", defaultAccess = Access.READ_ONLY)
@SuppressWarnings("deprecation") // Only Spring's @Nullable makes a parameter optional on both Boot 3.5 and Boot 4.
public final class FibersEndpoint {
    /** The property that must be {@code unrestricted} before anything can be changed. */
    public static final String ACCESS_PROPERTY = "management.endpoint.fibers.access";

    private static final int DEFAULT_LIMIT = 100;
    private static final int HIGHEST_LIMIT = 1000;
    private static final int STATUS_CONFLICT = 409;
    private static final Comparator<Found> OLDEST_FIRST =
            comparingLong(found -> found.fiber().id());

    /**
     * The answer to a query.
     *
     * @param schedulers the scheduler that was asked for, or else all
     * @param routes the web server's, the dearest first
     * @param matching how many fibers match, listed or not
     * @param fibers the oldest of those
     * @hidden
     */
    public record Overview(
            List<SchedulerDescriptor> schedulers,
            List<RouteDescriptor> routes,
            int matching,
            List<FiberDescriptor> fibers)
            implements OperationResponseBody {}

    private record Found(String scheduler, Fiber<?> fiber) {
        FiberDescriptor describe(boolean withStack) {
            return FiberDescriptor.of(scheduler, fiber, withStack);
        }
    }

    private final FiberSchedulers schedulers;
    private final SchedulerLookup lookup;
    private final Supplier<List<RouteUsage>> routes;
    private final boolean writable;

    /** Creates the endpoint. Unless it is writable it changes no fiber, whatever access the actuator grants. */
    public FibersEndpoint(FiberSchedulers schedulers, Supplier<List<RouteUsage>> routes, boolean writable) {
        this.routes = routes;
        this.schedulers = schedulers;
        this.lookup =
                new SchedulerLookup(schedulers, (what, cure) -> invalid("The request names " + what + ". " + cure));
        this.writable = writable;
        schedulers.managers().values().forEach(FiberManager::keepTimings);
    }

    /** Lists the schedulers, and the oldest fibers that match all the filters given. */
    @ReadOperation
    public Overview fibers(
            @Nullable String scheduler,
            @Nullable String group,
            @Nullable FiberState state,
            @Nullable Integer limit,
            @Nullable Boolean stack) {
        requireShort(scheduler, group);
        int most = requireNonNullElse(limit, DEFAULT_LIMIT);
        if (most < 0 || most > HIGHEST_LIMIT) {
            throw invalid("limit must be from 0 to " + HIGHEST_LIMIT + ", but is " + most + ".");
        }
        String wanted = group == null ? null : oneOf("group", group, groupNames());
        List<SchedulerDescriptor> described = new ArrayList<>();
        PriorityQueue<Found> oldest = new PriorityQueue<>(OLDEST_FIRST.reversed());
        int matching = 0;
        for (Map.Entry<String, FiberManager> entry : managers(scheduler).entrySet()) {
            String name = entry.getKey();
            described.add(SchedulerDescriptor.of(
                    name, entry.getValue(), schedulers.schedulers().get(name)));
            for (Fiber<?> fiber : entry.getValue().fibers()) {
                if (matches(fiber, wanted, state)) {
                    matching++;
                    oldest.add(new Found(name, fiber));
                    if (oldest.size() > most) {
                        oldest.remove();
                    }
                }
            }
        }
        boolean withStack = requireNonNullElse(stack, false);
        return new Overview(
                described,
                RouteDescriptor.dearestFirst(routes.get()),
                matching,
                oldest.stream()
                        .sorted(OLDEST_FIRST)
                        .map(found -> found.describe(withStack))
                        .toList());
    }

    /** Shows one fiber with its stack. Returns null, which is 404 on the web, if it has finished or never was. */
    @ReadOperation
    public @Nullable FiberDescriptor fiber(@Selector long id) {
        return find(id).map(found -> found.describe(true)).orElse(null);
    }

    /**
     * Changes a scheduler's capacity, a group's limits or a tenant's weight, and shows the schedulers. Without a
     * scheduler, a capacity is the default one's and a weight holds in all.
     */
    @WriteOperation
    public synchronized Overview setLimits(
            @Nullable String scheduler,
            @Nullable String capacity,
            @Nullable String group,
            @Nullable String maxConcurrency,
            @Nullable String queueCapacity,
            @Nullable String maxWait,
            @Nullable String tenant,
            @Nullable String weight) {
        requireWritable();
        requireShort(scheduler, capacity, group, maxConcurrency, queueCapacity, maxWait, tenant, weight);
        LimitChange change = new LimitChange();
        try {
            if (capacity != null) {
                change.capacity(lookup.find(scheduler, null).manager(), capacity);
            }
            if (maxConcurrency != null || queueCapacity != null || maxWait != null) {
                change.limits(findGroup(scheduler, group), maxConcurrency, queueCapacity, maxWait);
            }
            if (tenant != null || weight != null) {
                change.weight(managers(scheduler).values(), tenant, weight);
            }
            change.apply();
        } catch (IllegalArgumentException mistake) {
            throw invalid("Nothing was changed. " + mistake.getMessage());
        }
        return fibers(scheduler, null, null, 0, false);
    }

    private ScheduleGroup findGroup(@Nullable String scheduler, @Nullable String group) {
        ScheduleGroup found = lookup.find(scheduler, group).group();
        if (found == null) {
            throw invalid("Give the group whose limits are to change.");
        }
        return found;
    }

    /** Sets the priority of a fiber, and shows it. */
    @WriteOperation
    public WebEndpointResponse<FiberDescriptor> promote(@Selector long id, int priority) {
        requireWritable();
        Optional<Found> found = find(id);
        found.ifPresent(target -> target.fiber().properties().setPriority(priority));
        return respond(found, WebEndpointResponse.STATUS_OK);
    }

    /** Cancels and interrupts a fiber, and shows it. The status is 409 if its outcome was already final. */
    @DeleteOperation
    public WebEndpointResponse<FiberDescriptor> cancel(@Selector long id) {
        requireWritable();
        Optional<Found> found = find(id);
        boolean cancelled = found.isPresent() && found.get().fiber().cancel(true);
        return respond(found, cancelled ? WebEndpointResponse.STATUS_OK : STATUS_CONFLICT);
    }

    private Map<String, FiberManager> managers(@Nullable String scheduler) {
        if (scheduler == null) {
            return schedulers.managers();
        }
        SchedulerLookup.Found named = lookup.find(scheduler, null);
        return Map.of(named.scheduler(), named.manager());
    }

    private Set<String> groupNames() {
        Set<String> names = new TreeSet<>(Set.of(Vocabulary.NO_GROUP, ScheduleGroup.UNNAMED));
        schedulers.schedulers().values().forEach(owner -> owner.groups().forEach(group -> names.add(group.name())));
        return names;
    }

    private static String oneOf(String parameter, String given, Set<String> choices) {
        return Spelling.find(given, choices)
                .orElseThrow(() -> invalid(parameter + " must be one of: " + String.join(", ", choices) + "."));
    }

    private static boolean matches(Fiber<?> fiber, @Nullable String group, @Nullable FiberState state) {
        return (group == null || group.equals(Vocabulary.group(fiber.group())))
                && (state == null || Vocabulary.shown(state) == Vocabulary.shown(fiber.fiberState()));
    }

    private Optional<Found> find(long id) {
        return schedulers.managers().entrySet().stream()
                .flatMap(entry -> entry.getValue().fibers().stream()
                        .filter(fiber -> fiber.id() == id)
                        .map(fiber -> new Found(entry.getKey(), fiber)))
                .findFirst();
    }

    private static void requireShort(@org.jspecify.annotations.Nullable String... arguments) {
        for (String argument : arguments) {
            if (argument != null && Spelling.isTooLong(argument)) {
                throw invalid("The argument " + Spelling.quote(argument) + " is too long. " + Spelling.LENGTH_RULE);
            }
        }
    }

    private void requireWritable() {
        if (!writable) {
            throw invalid("Promoting and cancelling fibers and changing limits is turned off. To allow it, set "
                    + ACCESS_PROPERTY + "=unrestricted.");
        }
    }

    private static WebEndpointResponse<FiberDescriptor> respond(Optional<Found> found, int status) {
        return found.map(target -> new WebEndpointResponse<>(target.describe(false), status))
                .orElseGet(() -> new WebEndpointResponse<>(WebEndpointResponse.STATUS_NOT_FOUND));
    }

    private static InvalidEndpointRequestException invalid(String message) {
        return new InvalidEndpointRequestException(message, message);
    }
}
