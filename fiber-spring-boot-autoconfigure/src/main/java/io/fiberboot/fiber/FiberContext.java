package io.fiberboot.fiber;

import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.concurrent.Message;
import io.fiberboot.internal.concurrent.PaddedLong;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * A fiber as algorithms and synchronisation objects see it. A thread that is not a fiber has one too, of type
 * {@link ContextType#MAIN}, so the same code can make either wait. A broken precondition throws
 * {@link IllegalStateException}.
 */
public abstract class FiberContext extends Message implements Comparable<FiberContext> {
    private static final PaddedLong IDS = new PaddedLong();

    private final long id = IDS.incrementAndGet();
    private volatile @Nullable WaitQueue waitQueue;
    private long readyStamp;

    @Nullable
    ReadyQueue readyQueue;

    @Nullable
    FiberContext readyPrevious;

    @Nullable
    FiberContext readyNext;

    /** Only the runtime creates contexts, and it accepts no others. */
    protected FiberContext() {}

    /** Returns the running context: a fiber, the dispatcher inside an algorithm, or else the thread's main context. */
    public static FiberContext active() {
        return Caller.context();
    }

    /** Returns a number that no other context in this JVM has. Later contexts have higher ones. */
    public final long id() {
        return id;
    }

    /** Tells whether this context is of the type. */
    public abstract boolean is(ContextType type);

    /** Tells whether the body has returned, or will never start. */
    public boolean isTerminated() {
        return false;
    }

    /** Returns the fiber that this context runs, which only a {@link ContextType#WORKER} has. */
    public Optional<Fiber<?>> fiber() {
        return Optional.empty();
    }

    /** Returns the data by which this context is ordered. */
    public abstract FiberProperties properties();

    /** Tells whether this ready fiber was woken by a monitor, a JDK synchroniser, a {@code Condition} or a {@link #grant}. Those wake one
     * waiter at a time, so others may be waiting for this one to run.
     */
    public boolean wokeFromLock() {
        return false;
    }

    /**
     * Tells whether this ready fiber was woken by something that it was waiting for, such as a socket's reply or a
     * result, and not by a lock or a timer. It is likely to hold a connection.
     */
    public boolean wokeFromEvent() {
        return false;
    }

    /** Tells whether this ready fiber has given way by itself, in a yield or at a checkpoint. */
    public boolean hasYielded() {
        return false;
    }

    /**
     * Tells whether this is work that has begun: its body has started or, under a {@link Ranking}, a fiber has joined it.
     * Such a fiber may hold locks that others need.
     */
    public boolean isUnderWay() {
        return true;
    }

    /** Frees a ready fiber for migration. Call it in {@code awakened}, before linking the fiber. */
    public void detach() {
        throw illegalState("cannot be detached: it is " + (isTerminated() ? "ended" : "pinned"));
    }

    /** Binds a detached fiber to this context's carrier. Call it in {@code pickNext}, after unlinking the fiber. */
    public void attach(FiberContext fiber) {
        throw fiber.illegalState("can be attached only by an algorithm, with FiberContext.active().attach(fiber)");
    }

    /** Appends this ready fiber to a queue. */
    public final void readyLink(ReadyQueue queue) {
        readyLink(queue, 0);
    }

    /** Appends this ready fiber to a queue, with a number of the algorithm's choice such as an arrival ticket. */
    public final void readyLink(ReadyQueue queue, long stamp) {
        if (readyQueue != null) {
            throw illegalState("is already linked to a ready queue");
        }
        if (!isQueueable()) {
            throw illegalState("cannot be linked to a ready queue: it is not ready");
        }
        readyStamp = stamp;
        queue.append(this);
    }

    /** Removes this fiber from its ready queue. */
    public final void readyUnlink() {
        ReadyQueue queue = readyQueue;
        if (queue == null) {
            throw illegalState("is not linked to a ready queue");
        }
        queue.remove(this);
    }

    /** Tells whether this fiber is in a ready queue. */
    public final boolean readyIsLinked() {
        return readyQueue != null;
    }

    /** Returns the ready queue that this fiber is in, or null. */
    public final @Nullable ReadyQueue readyQueue() {
        return readyQueue;
    }

    /** Returns the number that this fiber was last linked with. */
    public final long readyStamp() {
        return readyStamp;
    }

    /** Tells whether this fiber is in the manager's inbox, on its way to the algorithm. */
    public boolean remoteReadyIsLinked() {
        return false;
    }

    /** Appends this context to the waiters of a synchronisation object. */
    public final void waitLink(WaitQueue queue) {
        if (waitQueue != null) {
            throw illegalState("is already linked to a wait queue");
        }
        if (isTerminated() && this != active()) {
            throw illegalState("cannot be linked to a wait queue: it has ended");
        }
        queue.append(this);
        waitQueue = queue;
    }

    /** Removes this context from its wait queue. */
    public final void waitUnlink() {
        WaitQueue queue = waitQueue;
        if (queue == null) {
            throw illegalState("is not linked to a wait queue");
        }
        queue.remove(this);
        waitQueue = null;
    }

    /** Tells whether this context is in a wait queue. */
    public final boolean waitIsLinked() {
        return waitQueue != null;
    }

    /** Returns the wait queue that this context is in, or null. */
    public final @Nullable WaitQueue waitQueue() {
        return waitQueue;
    }

    /**
     * Sleeps until a {@link #setReady}. Only the running context may call this. An interrupt stays set and does not
     * end the wait, unless the fiber has been cancelled.
     *
     * @throws CancellationException if the fiber is cancelled with an interrupt
     */
    public abstract void suspend();

    /**
     * Sleeps until a {@link #setReady}, an interrupt or the deadline. Only the running context may call this.
     *
     * @param deadlineNanos a {@link System#nanoTime} value, or {@link Algorithm#NO_DEADLINE}
     * @return true if a {@code setReady} ended the wait. None is used up otherwise.
     */
    public abstract boolean suspendUntil(long deadlineNanos) throws InterruptedException;

    /** Ends one {@link #suspend}: the present one, or else the next. Any thread may call this, and does not switch. */
    public abstract void setReady();

    /**
     * Like {@link #setReady}, for a waiter that is handed something which others may need too, such as a permit. It counts
     * as having {@linkplain #wokeFromLock woken from a lock}.
     */
    public void grant() {
        setReady();
    }

    @Override
    public final int compareTo(FiberContext other) {
        return Long.compare(id, other.id);
    }

    /** Tells whether the context may be linked to a ready queue now. */
    protected boolean isQueueable() {
        return false;
    }

    /** Returns the priority that {@link FiberProperties#getPriority} gives unless it is overridden. */
    protected abstract int storedPriority();

    /** Changes that priority, and tells nobody. */
    protected abstract void storePriority(int priority);

    /** Returns the highest priority of the fibers that join this one, or 0 if none is above that. */
    protected abstract int joinersPriority();

    /** Returns what {@link FiberProperties#getTenant} does. */
    protected abstract @Nullable String tenantName();

    /** Tells whichever queue holds the context that its properties have changed. */
    protected void propertiesChanged() {
        WaitQueue queue = waitQueue;
        if (queue != null) {
            queue.propertyChange(this);
        }
    }

    private IllegalStateException illegalState(String rule) {
        return new IllegalStateException(this + " " + rule);
    }
}
