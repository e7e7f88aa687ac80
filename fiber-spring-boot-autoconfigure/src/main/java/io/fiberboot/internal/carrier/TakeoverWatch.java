package io.fiberboot.internal.carrier;

import io.fiberboot.fiber.Ranking;
import io.fiberboot.internal.platform.OsThread;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Decides when a spare thread takes one carrier away from a turn that has not ended: because a waiting fiber outranks
 * the turn, or because the turn blocks its thread. Anyone may ask, without blocking. At most one spare at a time
 * watches the carrier, and only for as long as there is a reason.
 */
final class TakeoverWatch {
    /** A turn that ends sooner is not worth a second thread on its core. */
    static final long OVERTAKE_AFTER_NANOS = 500_000;

    /** How often a carrier is looked at while its turns keep blocking. */
    private static final long POLL_NANOS = 200_000;

    /** How long a blocked turn keeps its carrier while no core is idle. More threads would only delay urgent ones. */
    private static final long CROWDED_NANOS = 2_000_000;

    private final Carrier carrier;
    private final CarrierGroup carriers;
    private final AtomicBoolean watched = new AtomicBoolean();

    /** The highest rank that has asked for the carrier since it last emptied its inboxes. */
    private final AtomicLong challenger = new AtomicLong(Ranking.NONE);

    TakeoverWatch(Carrier carrier) {
        this.carrier = carrier;
        this.carriers = carrier.carriers;
    }

    void challenge(long rank) {
        long highest = challenger.get();
        while (highest < rank && !challenger.compareAndSet(highest, rank)) {
            highest = challenger.get();
        }
        // Between two turns the carrier is about to pick, and waking a spare for each such moment slows a busy server.
        //   challenger: stores its rank, then reads the turn      carrier: begins a turn, then reads the rank
        if (carrier.turn() % 2 == 1) {
            summon();
        }
    }

    /** The carrier calls this when it has begun a turn, which may be of a fiber that it picked before a challenge. */
    void turnBegan() {
        long rank = challenger.get();
        if (rank != Ranking.NONE && rank > carrier.runningRank()) {
            summon();
        }
    }

    boolean isChallengedWith(long rank) {
        return challenger.get() >= rank;
    }

    boolean isSummoned() {
        return watched.get();
    }

    /** The carrier calls this before it empties its inboxes, which answers every challenge so far. */
    void clearChallenge() {
        if (challenger.get() != Ranking.NONE) {
            challenger.set(Ranking.NONE);
        }
    }

    void summon() {
        if (!isSummoned() && watched.compareAndSet(false, true)) {
            carriers.spares.request(carrier);
        }
    }

    /** Watches on the calling spare thread. Returns true if that now holds the carrier, through the given loop. */
    boolean watch(CarrierLoop successor) {
        long watchedTurn = 0;
        long watchedSince = 0;
        do {
            while (isWanted()) {
                long turn = carrier.turn();
                long now = System.nanoTime();
                CarrierLoop holder = carrier.loop;
                if (holder != null && holder.progress() != watchedTurn) {
                    watchedTurn = holder.progress();
                    watchedSince = now;
                }
                if (tryToTakeOver(successor, turn, now - watchedSince)) {
                    watched.set(false);
                    return true;
                }
                Thread.interrupted();
                LockSupport.parkNanos(this, nanosUntilNextLook());
            }
            // The flag is cleared before the last look, as a challenger stores its rank before it reads the flag.
            watched.set(false);
        } while (isWanted() && watched.compareAndSet(false, true));
        return false;
    }

    private boolean isWanted() {
        CarrierLoop holder = carrier.loop;
        return !carriers.isAbandoned()
                && !carrier.busyTime.isResting()
                && ((holder != null && holder.isBlocked())
                        || challenger.get() > carrier.runningRank()
                        || carriers.spares.expectsBlocking());
    }

    private long nanosUntilNextLook() {
        long young = OVERTAKE_AFTER_NANOS - carrier.turnAge();
        long wait = young > 0 && carrier.turn() % 2 == 1 ? young : OVERTAKE_AFTER_NANOS;
        return carriers.spares.expectsBlocking() ? Math.min(wait, POLL_NANOS) : wait;
    }

    private boolean tryToTakeOver(CarrierLoop successor, long turn, long seenFor) {
        CarrierLoop holder = carrier.loop;
        long rank = carrier.runningRank();
        if (turn % 2 == 0 || holder == null) {
            return false;
        }
        // What was read since the turn's number belongs to that turn if, and only if, the take-over succeeds.
        if (holder.isBlocked()) {
            return carrier.takeOver(turn, holder, successor, Ranking.NONE);
        }
        boolean outranked =
                rank != Ranking.NONE && challenger.get() > rank && carrier.turnAge() >= OVERTAKE_AFTER_NANOS;
        if (outranked) {
            return carrier.takeOver(turn, holder, successor, rank);
        }
        return seenFor > 0
                && carriers.spares.expectsBlocking()
                && (seenFor >= CROWDED_NANOS || OsThread.isAnyCoreIdle())
                && holder.osThread.isAsleep()
                && holder.osThread.isAsleep() // The first look may have met a safepoint, which is over by now.
                && carrier.takeOver(turn, holder, successor, Ranking.NONE);
    }
}
