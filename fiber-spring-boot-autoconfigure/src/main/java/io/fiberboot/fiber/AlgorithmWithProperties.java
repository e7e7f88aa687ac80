package io.fiberboot.fiber;

/**
 * An algorithm that orders fibers by their properties, and hears when those change.
 *
 * @param <P> the data that each fiber carries
 */
public abstract class AlgorithmWithProperties<P extends FiberProperties> extends Algorithm {

    protected AlgorithmWithProperties() {}

    /** Creates a fiber's properties. The spawning thread calls this, so it must not touch the algorithm's queues. */
    protected abstract P newProperties(FiberContext fiber);

    /** Takes a fiber that is ready. Order it by a copy of its key: any thread may change the properties. */
    protected abstract void awakened(FiberContext fiber, P properties);

    /**
     * Moves a ready fiber after its {@link FiberProperties#notifyChanged}. An algorithm that shares work checks under
     * its own lock that it still holds the fiber, as a sibling may have just picked it.
     */
    protected void propertyChange(FiberContext fiber, P properties) {}

    /** Returns what {@link #newProperties} created for the fiber. */
    @SuppressWarnings("unchecked") // Every fiber of a manager gets its properties from one of the manager's algorithms.
    public final P properties(FiberContext fiber) {
        return (P) fiber.properties();
    }

    @Override
    public final void awakened(FiberContext fiber) {
        awakened(fiber, properties(fiber));
    }

    @Override
    public final FiberProperties createProperties(FiberContext fiber) {
        return newProperties(fiber);
    }

    @Override
    public final void propertiesChanged(FiberContext fiber) {
        propertyChange(fiber, properties(fiber));
    }
}
