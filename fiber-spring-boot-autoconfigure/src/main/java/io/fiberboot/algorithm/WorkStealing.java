package io.fiberboot.algorithm;

import io.fiberboot.fiber.AlgorithmFactory;
import io.fiberboot.fiber.AlgorithmWithProperties;
import io.fiberboot.fiber.ContextType;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberProperties;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One {@link PriorityReadyQueue} for each carrier, from which the others steal. A carrier with nothing to do takes
 * from the sibling with the highest priority waiting. A busy one looks at one sibling before each pick, and takes
 * what outranks all of its own at two looks in a row. At the first look, the sibling is usually about to run it.
 */
public class WorkStealing extends AlgorithmWithProperties<FiberProperties> {
    private static final AlgorithmFactory FACTORY = AlgorithmFactory.stealing(threads -> {
        SharedQueue[] queues = Stream.generate(SharedQueue::new).limit(threads).toArray(SharedQueue[]::new);
        return IntStream.range(0, threads)
                .mapToObj(index -> new WorkStealing(queues, index))
                .toList();
    });

    /** Keeps the minimum share of a carrier's own fibers while a sibling has an endless supply of better ones. */
    private static final int MOST_STEALS_IN_A_ROW = 15;

    private final SharedQueue[] queues;
    private final SharedQueue own;
    private final PriorityReadyQueue pinned;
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
        FiberContext next = stealHigherPriority();
        stealsInARow = next == null ? 0 : stealsInARow + 1;
        if (next == null) {
            next = own.poll(pinned);
        }
        return SharedQueue.attached(next != null ? next : stealAny());
    }

    private @Nullable FiberContext stealHigherPriority() {
        if (queues.length == 1) {
            return null;
        }
        boolean secondLook = outranked && stealsInARow < MOST_STEALS_IN_A_ROW;
        if (!secondLook) {
            do {
                watched = watched + 1 == queues.length ? 0 : watched + 1;
            } while (queues[watched] == own);
        }
        boolean busy = !own.isEmpty() || !pinned.isEmpty();
        outranked =
                busy && queues[watched].highestPriority() > Math.max(own.highestPriority(), pinned.highestPriority());
        return secondLook && outranked ? queues[watched].poll(null) : null;
    }

    private @Nullable FiberContext stealAny() {
        while (true) {
            SharedQueue victim = queues[watched];
            for (SharedQueue queue : queues) {
                victim = queue.highestPriority() > victim.highestPriority() ? queue : victim;
            }
            FiberContext stolen = victim.poll(null);
            if (stolen != null || !hasReadyFibers()) {
                return stolen;
            }
        }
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
        return Arrays.stream(queuesThatMayHold(fiber)).anyMatch(queue -> queue.remove(fiber, pinned));
    }

    /**
     * Every lock has to be tried, not just that of the queue which seems to hold the fiber: a sibling may be linking it
     * right now, under the priority that it had before.
     */
    private SharedQueue[] queuesThatMayHold(FiberContext fiber) {
        return fiber.is(ContextType.PINNED) ? new SharedQueue[] {own} : queues;
    }
}
