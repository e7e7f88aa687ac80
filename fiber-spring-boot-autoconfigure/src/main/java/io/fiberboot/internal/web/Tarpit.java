package io.fiberboot.internal.web;

import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.carrier.RuntimeManager;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Deadlines;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/**
 * Holds refusals back for a moment once there are very many. Clients that ignore {@code Retry-After} come back as fast as
 * they are refused, and would keep the processors from the requests that were accepted.
 */
final class Tarpit {
    /** Half of the shortest {@code Retry-After}. */
    static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /**
     * What a refusal is charged. It is generous, as it covers the new connection too, and code that has yet to be
     * compiled. A carrier can then make 400 at once, and 100 each second.
     */
    private static final long COST_NANOS = TimeUnit.MICROSECONDS.toNanos(2_500);

    /** Holding only some of the clients slows none of the others, and costs turns and memory. So it then rests. */
    private static final long REST_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final RequestLimit limit;
    private final LongSupplier clock;
    private final LongConsumer sleep;
    private final TimeBudget budget;
    private final AtomicInteger held = new AtomicInteger();
    private volatile long restsUntil;

    Tarpit(RequestLimit limit, int carriers, CallAttributes serverTask) {
        this(limit, carriers, System::nanoTime, nanos -> sleepAs(serverTask, nanos));
    }

    Tarpit(RequestLimit limit, int carriers, LongSupplier clock, LongConsumer sleep) {
        this.limit = limit;
        this.clock = clock;
        this.sleep = sleep;
        this.restsUntil = clock.getAsLong();
        this.budget = new TimeBudget(carriers, restsUntil);
    }

    /**
     * Counts a refusal, and may wait. That takes at most a quarter of the time until the request's deadline, so that its
     * caller can still ask elsewhere. Those that wait have no place, and keep to half of the room that the others leave.
     */
    void pass(long deadline) {
        long now = clock.getAsLong();
        budget.spend(COST_NANOS, now);
        if (!budget.isSpent(now) || now - restsUntil < 0) {
            return;
        }
        try {
            if (held.incrementAndGet() <= limit.roomLeft() / 2) {
                sleep.accept(
                        deadline == Deadlines.NONE ? PAUSE_NANOS : Math.clamp((deadline - now) / 4, 0, PAUSE_NANOS));
            } else {
                restsUntil = now + REST_NANOS;
            }
        } finally {
            held.decrementAndGet();
        }
    }

    /** As a request it would wake behind the flood that it is part of. A plain thread is too dear to hold. */
    private static void sleepAs(CallAttributes serverTask, long nanos) {
        RuntimeManager manager = Caller.manager();
        if (manager != null) {
            BorrowedPriority.waitAsServerTask(manager, serverTask, nanos);
        }
    }
}
