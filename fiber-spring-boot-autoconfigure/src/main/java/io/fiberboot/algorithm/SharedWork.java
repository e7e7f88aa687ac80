package io.fiberboot.algorithm;

import io.fiberboot.fiber.AlgorithmFactory;
import io.fiberboot.fiber.AlgorithmWithProperties;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.fiber.Ranking;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One queue for all the carriers of a manager, so priorities order all of its fibers. Pinned
 * fibers wait in a queue of their own carrier, and compete with the shared ones by the same rules.
 *
 * <p>Among equals, tenants share the time by weight and routes share a tenant's. Each one's fibers that are under way go first.
 * Lower priorities, and fibers that a lock has woken, each get up
 * to a sixteenth of the time out of order.
 */
public class SharedWork extends AlgorithmWithProperties<FiberProperties> implements Ranking {
    private static final AlgorithmFactory FACTORY = AlgorithmFactory.sharing(threads -> {
        SharedQueue shared = new SharedQueue();
        return Stream.generate(() -> new SharedWork(shared)).limit(threads).toList();
    });

    private final SharedQueue shared;
    private final TimeSharingQueue pinned;
    private final TimeShares shares = new TimeShares();
    private final PartyTurn turn = new PartyTurn();
    private final PartyTurn overtakingTurn = new PartyTurn();

    /** Creates the algorithm of a manager's only carrier. */
    public SharedWork() {
        this(new SharedQueue());
    }

    private SharedWork(SharedQueue shared) {
        this.shared = shared;
        this.pinned = shared.newCompanion();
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
        shared.add(fiber, pinned);
    }

    @Override
    public @Nullable FiberContext pickNext() {
        shares.endTurn();
        turn.end();
        overtakingTurn.end();
        return SharedQueue.attached(shared.poll(pinned, shares, turn));
    }

    @Override
    public @Nullable FiberContext pickAbove(long rank) {
        overtakingTurn.end();
        return SharedQueue.attached(shared.pollAbove(rank, pinned, overtakingTurn));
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
        return shared.isBacklogNext();
    }

    @Override
    public long highestReadyRank() {
        return Math.max(shared.highestRank(), pinned.highestRank());
    }

    @Override
    public boolean hasReadyFibers() {
        return !pinned.isEmpty() || !shared.isEmpty();
    }

    @Override
    protected void propertyChange(FiberContext fiber, FiberProperties properties) {
        shared.reposition(fiber, pinned);
    }

    @Override
    public boolean remove(FiberContext fiber) {
        return shared.remove(fiber, pinned);
    }
}
