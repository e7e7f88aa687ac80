package io.fiberboot.algorithm;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.concurrent.Deadlines;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * Lets a fiber start although equals that are under way never leave a carrier free.
 *
 * <p>One pick in 16 would do for that, but with long jobs it starts them faster than they end, until all are under way.
 * So the fibers that were let in this way get one pick in 16 between them, their later turns included. Short calls then
 * keep getting in past fibers that live for ever, while a long job that gets in holds the next one back. In case it never
 * ends, one such job stops being counted every half second.
 */
final class StartFloor {
    private static final int OTHERS = 15;
    private static final long FORGIVE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final Predicate<FiberContext> IS_TERMINATED = FiberContext::isTerminated;

    private final Set<FiberContext> letIn = new HashSet<>();
    private long forgiveAt;
    private long credit;
    private long lastYielder = -1;

    /** Tells whether the first fiber that has not started goes before the first that has, and counts that pick. */
    boolean goesFirst(FiberContext unstarted, FiberContext started) {
        if (started.hasYielded()
                && unstarted.readyStamp() < started.readyStamp()
                && lastYielder != started.readyStamp()) {
            // A fiber that gives way may be waiting for one that has not started, so each time lets one in.
            lastYielder = started.readyStamp();
            return true;
        }
        if (credit < OTHERS) {
            count(started);
            return false;
        }
        if (letIn.isEmpty() || Deadlines.hasPassed(forgiveAt)) {
            beginPeriod();
        }
        letIn.add(unstarted);
        credit = 0;
        return true;
    }

    /** Says that a fiber has started because none that is under way was ready. */
    void startedFreely() {
        credit = Math.min(credit, 0);
    }

    private void count(FiberContext started) {
        if (letIn.isEmpty() || !letIn.contains(started)) {
            credit++;
        } else if (!Deadlines.hasPassed(forgiveAt)) {
            credit -= OTHERS;
        } else {
            letIn.remove(started);
            beginPeriod();
        }
        if (credit < 0 && Deadlines.hasPassed(forgiveAt + FORGIVE_NANOS)) {
            beginPeriod(); // Those who ran up the debt have ended or are blocked.
        }
    }

    private void beginPeriod() {
        letIn.removeIf(IS_TERMINATED);
        forgiveAt = Deadlines.after(FORGIVE_NANOS);
        credit = Math.max(credit, 0);
    }
}
