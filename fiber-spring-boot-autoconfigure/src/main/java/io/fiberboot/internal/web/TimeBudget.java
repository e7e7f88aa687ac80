package io.fiberboot.internal.web;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Limits work that any client can cause, such as probes and refusals, to a quarter of the carriers' time. After a quiet
 * spell it may have all of them for a second.
 */
final class TimeBudget {
    private static final int SHARE = 4;
    private static final long CREDIT_NANOS = TimeUnit.SECONDS.toNanos(SHARE);

    /** So that it recovers soon after a flood has ended. */
    private static final long MOST_DEBT_NANOS = CREDIT_NANOS + TimeUnit.SECONDS.toNanos(1);

    private final int carriers;

    /** When what has been spent will have been earned. */
    private final AtomicLong paidAt;

    TimeBudget(int carriers, long now) {
        this.carriers = carriers;
        this.paidAt = new AtomicLong(now);
    }

    boolean isSpent(long now) {
        return paidAt.get() - now > CREDIT_NANOS;
    }

    void spend(long nanos, long now) {
        paidAt.updateAndGet(due -> now + Math.min(Math.max(0, due - now) + nanos * SHARE / carriers, MOST_DEBT_NANOS));
    }
}
