package io.fiberboot.internal.carrier;

import io.fiberboot.fiber.Ranking;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Finds a carrier for a ready fiber that outranks a running turn. The JVM cannot preempt a virtual thread, but the
 * operating system can preempt its carrier thread. So a {@link TakeoverWatch} takes the carrier over, runs what outranks
 * that turn beside it, and gives the carrier back.
 *
 * <p>While no fiber outranks another, this costs a comparison for each wake-up and each turn, and no thread.
 */
final class Overtakings {

    final AtomicLong count = new AtomicLong();

    private final CarrierGroup carriers;

    /** The lowest rank that has ever had a turn. A fiber that is not above it outranks nothing. */
    private final AtomicLong lowestRun = new AtomicLong(Long.MAX_VALUE);

    private volatile boolean contested;

    Overtakings(CarrierGroup carriers) {
        this.carriers = carriers;
    }

    /** Tells whether any fiber has ever outranked a turn. Until then the carriers do not time theirs. */
    boolean isContested() {
        return contested;
    }

    boolean mayOutrankATurn(long rank) {
        return rank > lowestRun.get();
    }

    /**
     * Notes the rank of a turn that is about to begin. Returns true if it is the lowest so far: the carrier must then
     * look at its inboxes again, as those who have filled them saw nothing to outrank.
     */
    boolean lowersTheLowest(long rank) {
        for (long lowest = lowestRun.get(); rank < lowest; lowest = lowestRun.get()) {
            if (lowestRun.compareAndSet(lowest, rank)) {
                return true;
            }
        }
        return false;
    }

    /** Sees that a fiber of the rank, which waits for this one carrier, does not wait for a lower turn. */
    void challenge(long rank, Carrier carrier) {
        if (mayOutrankATurn(rank) && rank > carrier.runningRank()) {
            summon(carrier, rank);
        }
    }

    /** Sees that a fiber of the rank, which any carrier may take and none is idle for, does not wait for a lower turn. */
    void challengeAny(long rank, @Nullable Carrier except) {
        if (!mayOutrankATurn(rank)) {
            return;
        }
        Carrier victim = null;
        long lowest = rank;
        for (Carrier carrier : carriers.members) {
            long running = carrier.runningRank();
            if (running != Ranking.NONE && running < lowest && !carrier.takeover.isChallengedWith(rank)) {
                victim = carrier;
                lowest = running;
            }
        }
        if (victim != null) {
            summon(victim, rank);
            return;
        }
        // A carrier between two turns may have missed the fiber, and be about to run a lower one.
        for (Carrier carrier : carriers.members) {
            if (carrier != except && carrier.runningRank() < rank) {
                summon(carrier, rank);
            }
        }
    }

    /** Says that the rank of a running fiber has changed. It may now be below one that was content to wait for it. */
    void rankChanged(VirtualThreadContext fiber) {
        Carrier carrier = fiber.home;
        long rank = carrier.rankOf(fiber);
        lowersTheLowest(rank);

        long highest = carrier.highestRankOfTurn;
        if (rank < highest) {
            challenge(highest, carrier);
        } else {
            carrier.highestRankOfTurn = rank;
        }
    }

    private void summon(Carrier carrier, long rank) {
        carrier.takeover.challenge(rank);
        if (!contested) {
            contested = true;
            carrier.takeover.summon(); // Until now the carrier has not looked for a challenge as it began a turn.
        }
    }
}
