package io.fiberboot.algorithm;

import io.fiberboot.fiber.AlgorithmFactory;
import io.fiberboot.fiber.AlgorithmWithProperties;
import io.fiberboot.fiber.ContextType;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.fiber.Ranking;
import io.fiberboot.internal.concurrent.Pace;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One queue for each carrier, from which the others steal. A carrier with nothing to do takes
 * from the sibling with the highest priority waiting. A busy one looks at one sibling before each pick, and takes
 * what outranks all of its own at two looks in a row. At the first look, the sibling is usually about to run it. Each queue has the order of {@link SharedWork}.
 */
public class WorkStealing extends AlgorithmWithProperties<FiberProperties> implements Ranking {
    private static final AlgorithmFactory FACTORY = AlgorithmFactory.stealing(threads -> {
        SharedQueue[] queues = Stream.generate(SharedQueue::new).limit(threads).toArray(SharedQueue[]::new);
        return IntStream.range(0, threads)
                .mapToObj(index -> new WorkStealing(queues, index))
                .toList();
    });

    /** So that one sibling's endless supply does not hide another's. */
    private static final int MOST_STEALS_IN_A_ROW = 15;

    private final SharedQueue[] queues;
    private final SharedQueue own;
    private final TimeSharingQueue pinned;
    private final TimeShares shares = new TimeShares();
    private final PartyTurn turn = new PartyTurn();
    private final PartyTurn overtakingTurn = new PartyTurn();
    private int watched;
    private boolean outranked;
    private int stealsInARow;

    /** Creates the algorithm of a manager's only carrier. */
    public WorkStealing() {
        this(new SharedQueue[] {new SharedQueue()}, 0);
    }

    private WorkStealing(SharedQueue[] queues, int index) {
        this.queues = queues;
        this.own = queues[index];
        this.pinned = own.newCompanion();
        this.watched = index;
    }

    /** Returns the factory for a manager with any number of threads. */
    public static AlgorithmFactory factory() {
        return FACTORY;
    }

    @Override
    protected FiberProperties newProperties(FiberContext fiber) {
        return new FiberProperties(fiber);
    }

    @Override
    protected void awakened(FiberContext fiber, FiberProperties properties) {
        own.add(fiber, pinned);
    }

    @Override
    public @Nullable FiberContext pickNext() {
        shares.endTurn();
        turn.end();
        overtakingTurn.end();
        FiberContext next = stealHigherPriority();
        if (next != null) {
            shares.beginTurn(TimeShares.Turn.PASSING);
            return SharedQueue.attached(next);
        }
        next = own.poll(pinned, shares, turn);
        if (next != null && outranked) {
            shares.beginTurn(TimeShares.Turn.SHARE);
        }
        while (next == null && hasReadyFibers()) {
            next = highestQueue().poll(null, shares, turn);
        }
        return SharedQueue.attached(next);
    }

    private @Nullable FiberContext stealHigherPriority() {
        if (queues.length == 1) {
            return null;
        }
        // This carrier's own fibers get their minimum share while a sibling has an endless supply of better ones.
        if (outranked && shares.isShareDue()) {
            return null;
        }
        boolean secondLook = outranked;
        stealsInARow = secondLook ? (stealsInARow + 1) % (MOST_STEALS_IN_A_ROW + 1) : 0;
        if (stealsInARow == 0) {
            do {
                watched = watched + 1 == queues.length ? 0 : watched + 1;
            } while (queues[watched] == own);
        }
        long best = highestOwnRank();
        // A quicker route of the same priority is no reason to steal, or its share would count for nothing.
        best = best == NONE ? NONE : Ranks.of(Ranks.priorityOf(best), Pace.QUICK);
        outranked = best != NONE && queues[watched].highestRank() > best;
        return secondLook && outranked ? queues[watched].pollAbove(best, null, turn) : null;
    }

    @Override
    public @Nullable FiberContext pickAbove(long rank) {
        overtakingTurn.end();
        while (true) {
            SharedQueue highest = highestQueue();
            if (Math.max(highest.highestRank(), pinned.highestRank()) <= rank) {
                return null;
            }
            FiberContext next = highestOwnRank() >= highest.highestRank()
                    ? own.pollAbove(rank, pinned, overtakingTurn)
                    : highest.pollAbove(rank, null, overtakingTurn);
            if (next != null) {
                return SharedQueue.attached(next);
            }
        }
    }

    private SharedQueue highestQueue() {
        SharedQueue highest = queues[watched];
        for (SharedQueue queue : queues) {
            highest = queue.highestRank() > highest.highestRank() ? queue : highest;
        }
        return highest;
    }

    private long highestOwnRank() {
        return Math.max(own.highestRank(), pinned.highestRank());
    }

    @Override
    public long rank(FiberContext fiber) {
        return Ranks.of(fiber, 0);
    }

    @Override
    public long rank(FiberContext fiber, long turnNanos) {
        return Ranks.of(fiber, turnNanos);
    }

    @Override
    public boolean isBacklogNext() {
        return own.isBacklogNext();
    }

    @Override
    public long highestReadyRank() {
        return Math.max(highestOwnRank(), queues[watched].highestRank());
    }

    @Override
    public boolean hasReadyFibers() {
        for (SharedQueue queue : queues) {
            if (!queue.isEmpty()) {
                return true;
            }
        }
        return !pinned.isEmpty();
    }

    @Override
    protected void propertyChange(FiberContext fiber, FiberProperties properties) {
        for (SharedQueue queue : queuesThatMayHold(fiber)) {
            if (queue.reposition(fiber, pinned)) {
                return;
            }
        }
    }

    @Override
    public boolean remove(FiberContext fiber) {
        for (SharedQueue queue : queuesThatMayHold(fiber)) {
            if (queue.remove(fiber, pinned)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Every lock has to be tried, not just that of the queue which seems to hold the fiber: a sibling may be linking it
     * right now, under the priority that it had before.
     */
    private SharedQueue[] queuesThatMayHold(FiberContext fiber) {
        return fiber.is(ContextType.PINNED) ? new SharedQueue[] {own} : queues;
    }
}
