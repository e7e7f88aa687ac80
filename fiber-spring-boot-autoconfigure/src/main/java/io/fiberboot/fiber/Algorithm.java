package io.fiberboot.fiber;

import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Parker;
import org.jspecify.annotations.Nullable;

/**
 * Decides which ready fiber a carrier runs next. Implement {@link #awakened}, {@link #pickNext} and
 * {@link #hasReadyFibers}; extend {@link AlgorithmWithProperties} to hear of priority changes.
 *
 * <p>An instance serves one carrier and is called by one thread at a time, {@link #wakeUp} aside. It must not log or
 * take a lock that a fiber may hold: the holder could be waiting for this very carrier. If a method throws, the
 * manager fails its unfinished fibers and refuses new ones.
 */
public abstract class Algorithm {
    /** The deadline of a wait that has none. */
    public static final long NO_DEADLINE = Deadlines.NONE;

    private final Parker parker = new Parker();

    protected Algorithm() {}

    /** Takes a fiber that is ready: new, woken or yielding. */
    public abstract void awakened(FiberContext fiber);

    /** Gives up the fiber that should run now, or returns null if there is none. */
    public abstract @Nullable FiberContext pickNext();

    /** Tells whether {@link #pickNext} would return a fiber. */
    public abstract boolean hasReadyFibers();

    /**
     * Gives up a fiber that was cancelled before it started. This is optional: a fiber that stays is discarded when it
     * is picked.
     *
     * @return true if the algorithm held the fiber and no longer does
     */
    public boolean remove(FiberContext fiber) {
        return false;
    }

    /**
     * Waits until the deadline or a {@link #wakeUp}, whichever comes first. It may return early.
     *
     * @param deadlineNanos a {@link System#nanoTime} value, or {@link #NO_DEADLINE}
     */
    public void suspendUntil(long deadlineNanos) {
        parker.parkUntil(deadlineNanos);
    }

    /** Ends the present or, failing that, the next {@link #suspendUntil}. Any thread calls this: it must not block. */
    public void wakeUp() {
        parker.unpark();
    }

    /** Creates a fiber's properties, on the spawning thread. Extend {@link AlgorithmWithProperties} to choose them. */
    public FiberProperties createProperties(FiberContext fiber) {
        return new FiberProperties(fiber);
    }

    /** Hears that the properties of a ready fiber have changed. {@link AlgorithmWithProperties} passes this on. */
    public void propertiesChanged(FiberContext fiber) {}
}
