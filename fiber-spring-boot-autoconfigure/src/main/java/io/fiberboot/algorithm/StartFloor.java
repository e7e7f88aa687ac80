package io.fiberboot.algorithm;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.concurrent.Deadlines;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Lets a fiber start although equals that are under way never leave a carrier free.
 *
 * <p>One pick in 16 would do for that, but with long jobs it starts them faster than they end, until all are under way.
 * So a turn of a fiber that was let in this way counts as that one pick too. Short calls then keep getting in past
 * fibers that live for ever, while a long job that gets in holds the next one back. In case it never ends, it does so
 * for only half a second.
 */
final class StartFloor {
    private static final int PICKS = 16;
    private static final long HOLD_BACK_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final Set<FiberContext> letIn = new HashSet<>();
    private long forgetAt;
    private int picksPast;
    private long lastYielder = -1;

    /** Tells whether the first fiber that has not started goes before the first that has, and counts that pick. */
    boolean goesFirst(FiberContext unstarted, FiberContext started) {
        if (started.hasYielded()
                && unstarted.readyStamp() < started.readyStamp()
                && lastYielder != started.readyStamp()) {
            // A fiber that gives way may be waiting for one that has not started, so each time lets one in.
            lastYielder = started.readyStamp();
            picksPast = 0;
            return true;
        }
        if (!letIn.isEmpty() && Deadlines.hasPassed(forgetAt)) {
            letIn.clear();
        }
        if (picksPast < PICKS - 1) {
            picksPast = letIn.contains(started) ? 0 : picksPast + 1;
            return false;
        }
        if (letIn.isEmpty()) {
            forgetAt = Deadlines.after(HOLD_BACK_NANOS);
        }
        letIn.add(unstarted);
        picksPast = 0;
        return true;
    }

    /** Says that a fiber has started because none that is under way was ready. */
    void startedFreely() {
        picksPast = 0;
    }
}
