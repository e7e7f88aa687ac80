package io.fiberboot.internal.web;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.carrier.Caller;
import java.util.concurrent.Semaphore;

/**
 * Decides whether a health probe may go before all else. Anybody can send one, and with credentials that are slow to
 * check, so they share a {@link TimeBudget}. As that is charged only afterwards, their number is limited too.
 */
final class Probes {
    /** Enough that probes which hang on a dead database leave room for those that do not need it. */
    private static final int MOST_AT_ONCE = 32;

    private final Semaphore atOnce = new Semaphore(MOST_AT_ONCE);
    private final TimeBudget budget;

    Probes(int carriers) {
        this.budget = new TimeBudget(carriers, System.nanoTime());
    }

    /** If this returns true, the calling fiber's turns are charged until it calls {@link #end}. */
    boolean tryBegin() {
        if (budget.isSpent(System.nanoTime()) || !atOnce.tryAcquire()) {
            return false;
        }
        var _ = Caller.timeTurns(this::pay);
        return true;
    }

    /** Takes the priority back, without making the rest of the response wait for a turn. */
    void end() {
        pay(Caller.timeTurns(null));
        atOnce.release();
        FiberContext.active().properties().setPriority(0);
    }

    private void pay(long nanos) {
        budget.spend(nanos, System.nanoTime());
    }
}
