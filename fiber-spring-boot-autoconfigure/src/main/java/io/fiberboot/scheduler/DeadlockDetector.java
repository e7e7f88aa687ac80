package io.fiberboot.scheduler;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.scheduler.GroupAdmission.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds a group whose permit holders all wait for fibers that need a permit, and fails those fibers. It looks now and
 * then while the group has a queue, so that joining costs nothing extra.
 *
 * <p>A join of a fiber is followed exactly, through other fibers and groups. What any other future waits for cannot
 * be seen. A holder parked on one is taken to wait for its own queued children that have dependent stages, as
 * {@code allOf} gives them, but only once nothing has moved for a while.
 */
final class DeadlockDetector {
    private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(1);
    private static final Duration LONGEST_INTERVAL = Duration.ofMillis(100);
    private static final Duration PATIENCE_WHEN_UNSURE = Duration.ofSeconds(5);

    private final GroupAdmission group;
    private final FiberManager manager;
    private final AtomicBoolean watching = new AtomicBoolean();

    // Touched by one check at a time.
    private Map<Fiber<?>, Object> lastBlockers = Map.of();
    private long unchangedSince;

    DeadlockDetector(GroupAdmission group, FiberManager manager) {
        this.group = group;
        this.manager = manager;
    }

    void watch() {
        if (!watching.get() && watching.compareAndSet(false, true)) {
            checkAfter(LONGEST_INTERVAL);
        }
    }

    private void checkAfter(Duration interval) {
        manager.control().schedule(interval, () -> {
            // Where one deadlock was, the next in the queue are likely to make another.
            boolean broken = check();
            Duration longer = Collections.min(List.of(interval.multipliedBy(2), LONGEST_INTERVAL));
            watching.set(false);
            if (group.queue.hasQueued() && watching.compareAndSet(false, true)) {
                checkAfter(broken ? SHORTEST_INTERVAL : longer);
            }
        });
    }

    /** Returns true if it has failed some fibers. */
    private boolean check() {
        Search search = new Search();
        if (!search.isStuck(group)) {
            lastBlockers = Map.of();
            return false;
        }
        // The search is no snapshot. Two that find every fiber on the same blocker are as good as one.
        if (!search.blockers.equals(lastBlockers)) {
            lastBlockers = search.blockers;
            unchangedSince = System.nanoTime();
            return false;
        }
        if (search.unsure && System.nanoTime() - unchangedSince < PATIENCE_WHEN_UNSURE.toNanos()) {
            return false;
        }
        lastBlockers = Map.of();
        for (Wait wait : search.awaited) {
            // On a thread each, since a dependent stage of one may wait for the next.
            manager.control()
                    .schedule(
                            Duration.ZERO,
                            () -> wait.group()
                                    .giveUp(
                                            wait.fiber(),
                                            Reason.DEADLOCK,
                                            "is deadlocked: all "
                                                    + wait.group().queue.limits.maxConcurrency() + " permits of its"
                                                    + " max-concurrency are held by fibers that wait for fibers which need a permit."
                                                    + " Put children in another group than their parents."));
        }
        return true;
    }

    /** One walk along who waits for whom. */
    private static final class Search {
        final Map<Fiber<?>, Object> blockers = new HashMap<>();
        final List<Wait> awaited = new ArrayList<>();
        boolean unsure;

        private final Set<GroupAdmission> groups = new HashSet<>();
        private @Nullable Map<Long, List<Wait>> waitsByParent;

        boolean isStuck(GroupAdmission group) {
            if (!groups.add(group)) {
                return true;
            }
            List<FiberContext> holders = group.queue.holdersIfContended(
                    first -> first.fiber().orElseThrow().fiberState() == FiberState.BLOCKED);
            return !holders.isEmpty()
                    && holders.stream()
                            .allMatch(holder -> isStuck(holder.fiber().orElseThrow()));
        }

        private boolean isStuck(Fiber<?> holder) {
            Fiber<?> fiber = holder;
            while (!blockers.containsKey(fiber)) {
                Object blocker = fiber.blocker().orElse(null);
                if (blocker == null) {
                    return false;
                }
                blockers.put(fiber, blocker);
                if (!(blocker instanceof Fiber<?> joined)) {
                    return isFuture(blocker) && seemsToAwaitItsChildren(fiber);
                }
                Wait wait = GroupAdmission.waitOf(joined);
                if (wait != null) {
                    awaited.add(wait);
                    return isStuck(wait.group());
                }
                if (joined.isDone()) {
                    return false;
                }
                fiber = joined;
            }
            return true;
        }

        private boolean seemsToAwaitItsChildren(Fiber<?> parent) {
            unsure = true;
            if (waitsByParent == null) {
                waitsByParent = GroupAdmission.allWaits().stream()
                        .filter(wait -> wait.parent() != 0 && wait.fiber().getNumberOfDependents() > 0)
                        .collect(Collectors.groupingBy(Wait::parent));
            }
            List<Wait> children = waitsByParent.getOrDefault(parent.id(), List.of());
            awaited.addAll(children);
            return !children.isEmpty() && children.stream().allMatch(wait -> isStuck(wait.group()));
        }

        private static boolean isFuture(Object blocker) {
            return blocker instanceof CompletableFuture
                    || blocker instanceof CompletableFuture.AsynchronousCompletionTask;
        }
    }
}
