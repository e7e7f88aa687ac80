package io.fiberboot.algorithm;

import io.fiberboot.fiber.AlgorithmFactory;
import io.fiberboot.fiber.AlgorithmWithProperties;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberProperties;
import org.jspecify.annotations.Nullable;

/**
 * One {@link PriorityReadyQueue} for each carrier. A fiber stays on the carrier that it was spawned for, so priorities
 * order only the fibers of one carrier.
 */
public class RoundRobin extends AlgorithmWithProperties<FiberProperties> {
    private static final AlgorithmFactory FACTORY = AlgorithmFactory.perThread(RoundRobin::new);

    private final PriorityReadyQueue ready = new PriorityReadyQueue();

    /** Creates the algorithm of one carrier. */
    public RoundRobin() {}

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
        ready.add(fiber);
    }

    @Override
    public @Nullable FiberContext pickNext() {
        return ready.poll();
    }

    @Override
    public boolean hasReadyFibers() {
        return !ready.isEmpty();
    }

    @Override
    protected void propertyChange(FiberContext fiber, FiberProperties properties) {
        ready.reposition(fiber);
    }

    @Override
    public boolean remove(FiberContext fiber) {
        return ready.remove(fiber);
    }
}
