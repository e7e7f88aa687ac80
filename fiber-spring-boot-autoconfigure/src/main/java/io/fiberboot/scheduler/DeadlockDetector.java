package io.fiberboot.scheduler;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Log;
import io.fiberboot.internal.gate.Review;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Finds a group whose permit holders all wait for fibers that need one of its permits, and fails those fibers. It looks
 * now and then while the group has a queue, so that joining costs nothing extra.
 *
 * <p>It acts only on proof, by following what each fiber joins through other fibers and groups. A group that merely stands
 * still is reported once, with its holders: they may be waiting for something slow that the runtime cannot see.
 */
final class DeadlockDetector extends Review {
    private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(100);
    private static final Duration REPORT_AFTER = Duration.ofSeconds(5);
    private static final int MOST_HOLDERS_NAMED = 8;

    private final GroupGate group;

    // Touched by one check at a time.
    private Map<Fiber<?>, List<Object>> lastWaits = Map.of();
    private long pause = LONGEST_PAUSE;
    private long reportAt;
    private boolean reported;

    DeadlockDetector(GroupGate group) {
        super(group.gate);
        this.group = group;
    }

    @Override
    protected long pauseNanos() {
        return pause;
    }

    @Override
    protected void review() {
        // Where one deadlock was, the next in the queue are likely to make another.
        pause = check() ? SHORTEST_PAUSE : Math.min(2 * pause, LONGEST_PAUSE);
    }

    /** Returns true if it has failed some fibers. */
    private boolean check() {
        List<Fiber<?>> holders = WaitGraph.holdersOf(group);
        if (holders.isEmpty()) {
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
        List<GroupTicket> deadlocked = graph.deadlocked();
        if (deadlocked.isEmpty()) {
            reportOnce(holders);
            return false;
        }
        lastWaits = Map.of();
        String why = "is deadlocked: all " + group.limits().maxConcurrency() + " permits of its max-concurrency are"
                + " held by fibers that wait for fibers which need a permit. Put children in another group than their parents.";
        deadlocked.forEach(ticket -> ticket.giveUp(Reason.DEADLOCK, why));
        return true;
    }

    private void reportOnce(List<Fiber<?>> holders) {
        if (reported || !Deadlines.hasPassed(reportAt)) {
            return;
        }
        reported = true;
        StringBuilder message = new StringBuilder(
                group + " has stood still for " + REPORT_AFTER.toSeconds() + " s while "
                        + group.gate.waiting() + " wait for a permit. That is a deadlock if its " + holders.size()
                        + " holders wait for one of those; with Fiber.join or Fiber.allOf it would be found. This is said once.");
        for (Fiber<?> holder : holders.subList(0, Math.min(holders.size(), MOST_HOLDERS_NAMED))) {
            message.append('\n').append(holder.context());
            holder.stackTrace().forEach(frame -> message.append("\n\tat ").append(frame));
        }
        Log.warn(message.toString());
    }
}
