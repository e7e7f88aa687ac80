package io.fiberboot.scheduler;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Log;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Finds a group whose permit holders all wait for fibers that need one of its permits, and fails those fibers. It looks
 * now and then while the group has a queue, so that joining costs nothing extra.
 *
 * <p>It acts only on proof, by following {@link Fiber#needs} through other fibers and groups. A group that merely stands
 * still is reported once, with its holders: they may be waiting for something slow that the runtime cannot see.
 */
final class DeadlockDetector {
    private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(1);
    private static final Duration LONGEST_INTERVAL = Duration.ofMillis(100);
    private static final Duration REPORT_AFTER = Duration.ofSeconds(5);
    private static final int MOST_HOLDERS_NAMED = 8;

    private final GroupAdmission group;
    private final FiberManager manager;
    private final AtomicBoolean watching = new AtomicBoolean();

    // Touched by one check at a time.
    private Map<Fiber<?>, List<Object>> lastWaits = Map.of();
    private long reportAt;
    private boolean reported;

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
            boolean failedSome = false;
            try {
                failedSome = check();
            } finally {
                // Where one deadlock was, the next in the queue are likely to make another.
                // Duration.multipliedBy would initialise BigDecimal, which a full heap breaks for the whole JVM.
                Duration longer = Collections.min(List.of(interval.plus(interval), LONGEST_INTERVAL));
                watching.set(false);
                if (group.queue.hasQueued() && watching.compareAndSet(false, true)) {
                    checkAfter(failedSome ? SHORTEST_INTERVAL : longer);
                }
            }
        });
    }

    /** Returns true if it has failed some fibers. */
    private boolean check() {
        List<Fiber<?>> holders = WaitGraph.holdersOf(group);
        if (holders.isEmpty()
                || !holders.stream().allMatch(holder -> holder.blocker().isPresent())) {
            lastWaits = Map.of();
            return false;
        }
        WaitGraph graph = new WaitGraph(group);
        // A graph is no snapshot. Two that find every fiber in the same wait are as good as one.
        if (!graph.waits().equals(lastWaits)) {
            lastWaits = graph.waits();
            reportAt = Deadlines.after(REPORT_AFTER);
            return false;
        }
        List<Fiber<?>> deadlocked = graph.deadlocked();
        if (deadlocked.isEmpty()) {
            reportOnce(holders);
            return false;
        }
        lastWaits = Map.of();
        String why = "is deadlocked: all " + group.queue.limits.maxConcurrency() + " permits of its max-concurrency are"
                + " held by fibers that wait for fibers which need a permit. Put children in another group than their parents.";
        for (Fiber<?> fiber : deadlocked) {
            // On a thread each, since a dependent stage of one may wait for the next.
            manager.control().schedule(Duration.ZERO, () -> group.giveUp(fiber, Reason.DEADLOCK, why));
        }
        return true;
    }

    private void reportOnce(List<Fiber<?>> holders) {
        if (reported || !Deadlines.hasPassed(reportAt)) {
            return;
        }
        reported = true;
        StringBuilder message = new StringBuilder(
                group + " has stood still for " + REPORT_AFTER.toSeconds() + " s while "
                        + group.queue.waiting() + " wait for a permit. That is a deadlock if its " + holders.size()
                        + " holders wait for one of those; with Fiber.join or Fiber.allOf it would be found. This is said once.");
        for (Fiber<?> holder : holders.subList(0, Math.min(holders.size(), MOST_HOLDERS_NAMED))) {
            message.append('\n').append(holder.context());
            holder.stackTrace().forEach(frame -> message.append("\n\tat ").append(frame));
        }
        Log.warn(message.toString());
    }
}
