package io.fiberboot.fiber;

import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Handles;
import io.fiberboot.internal.concurrent.Message;
import io.fiberboot.internal.concurrent.PaddedLong;
import io.fiberboot.internal.concurrent.Tenant;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A fiber as algorithms and synchronisation objects see it. A thread that is not a fiber has one too, of type
 * {@link ContextType#MAIN}, so the same code can make either wait. A broken precondition throws
 * {@link IllegalStateException}.
 */
public abstract class FiberContext extends Message implements Comparable<FiberContext> {
    private static final VarHandle SIGNALS = Handles.find(MethodHandles.lookup(), "signals", int.class);
    private static final AtomicReferenceFieldUpdater<FiberContext, CallAttributes> ATTRIBUTES =
            AtomicReferenceFieldUpdater.newUpdater(FiberContext.class, CallAttributes.class, "attributes");
    private static final PaddedLong IDS = new PaddedLong();

    private final long id = IDS.incrementAndGet();
    private volatile int signals;
    private volatile @Nullable WaitQueue waitQueue;
    private @Nullable FiberProperties properties;
    private long readyStamp;

    /** The highest priority that those who wait for this fiber lend it, or 0 for none. */
    volatile int lentPriority;

    /** Others change only the priority, so the rest never changes while the context is queued. */
    volatile CallAttributes attributes = CallAttributes.DEFAULT;

    private volatile @Nullable Promotion promotion;

    @Nullable
    ReadyQueue readyQueue;

    @Nullable
    FiberContext readyPrevious;

    @Nullable
    FiberContext readyNext;

    FiberContext() {}

    /** Returns the running context: a fiber, the dispatcher inside an algorithm, or else the thread's main context. */
    public static FiberContext active() {
        VirtualThreadContext context = VirtualThreadContext.current();
        return context != null ? context : CarrierLoop.activeContext();
    }

    /**
     * Like {@link #active}, but returns null for a thread that has never had a context. One made here would stay in a
     * thread local, and keep this class loader for as long as a container's thread lives.
     *
     * @hidden
     */
    public static @Nullable FiberContext activeIfAny() {
        VirtualThreadContext context = VirtualThreadContext.current();
        if (context != null) {
            return context;
        }
        return ThreadContext.exists() || CarrierLoop.currentHost() != null ? CarrierLoop.activeContext() : null;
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
    public final FiberProperties properties() {
        FiberProperties present = properties;
        if (present == null) {
            throw illegalState("has no properties until newProperties has returned them");
        }
        return present;
    }

    /**
     * Returns the tenant with its weight, or null.
     *
     * @hidden
     */
    public final @Nullable Tenant tenant() {
        return attributes.tenant();
    }

    /** @hidden */
    public final CallAttributes attributes() {
        return attributes.withPriority(properties().getPriority());
    }

    /** @hidden */
    public void requeueWith(CallAttributes next, boolean asNew) {
        requireActive();
        CallAttributes present;
        do {
            present = attributes;
        } while (!ATTRIBUTES.compareAndSet(this, present, next.withPriority(present.priority())));
        properties().setPriority(next.priority());
    }

    final void storePriority(int priority) {
        CallAttributes present;
        do {
            present = attributes;
        } while (!ATTRIBUTES.compareAndSet(this, present, present.withPriority(priority)));
    }

    /** @hidden */
    public static final class Promotion {
        public final int priority;

        Promotion(int priority) {
            this.priority = priority;
        }
    }

    /** @hidden */
    public final @Nullable Promotion promotion() {
        return promotion;
    }

    final void promote(int priority) {
        properties().setPriority(priority);
        promotion = new Promotion(priority);
        if (properties().getPriority() != priority) {
            properties().setPriority(priority);
        }
    }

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
    public final void suspend() {
        requireActive();
        boolean interrupted = false;
        try {
            while (!takeSignal()) {
                interrupted |= Thread.interrupted();
                if (interrupted && ThisFiber.isCancelled()) {
                    throw new CancellationException(this + " was cancelled while it was suspended");
                }
                park(this, Algorithm.NO_DEADLINE);
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /**
     * Sleeps until a {@link #setReady}, an interrupt or the deadline. Only the running context may call this.
     *
     * @param deadlineNanos a {@link System#nanoTime} value, or {@link Algorithm#NO_DEADLINE}
     * @return true if a {@code setReady} ended the wait. None is used up otherwise.
     */
    public final boolean suspendUntil(long deadlineNanos) throws InterruptedException {
        requireActive();
        while (!takeSignal()) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            if (Deadlines.hasPassed(deadlineNanos)) {
                return false;
            }
            park(this, deadlineNanos);
        }
        return true;
    }

    /** Ends one {@link #suspend}: the present one, or else the next. Any thread may call this, and does not switch. */
    public final void setReady() {
        SIGNALS.getAndAdd(this, 1);
        unpark();
    }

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

    /** Lets others run until an {@link #unpark}, an interrupt or the deadline, or for no reason. */
    abstract void park(Object blocker, long deadline);

    abstract void unpark();

    @SuppressWarnings("ThreadPriorityCheck") // On a fiber this is the switch itself.
    void yieldNow() {
        Thread.yield();
    }

    boolean isQueueable() {
        return false;
    }

    final void initProperties(FiberProperties properties) {
        this.properties = properties;
    }

    void propertiesChanged() {
        WaitQueue queue = waitQueue;
        if (queue != null) {
            queue.propertyChange(this);
        }
    }

    final IllegalStateException illegalState(String rule) {
        return new IllegalStateException(this + " " + rule);
    }

    private boolean takeSignal() {
        if (signals == 0) {
            return false;
        }
        SIGNALS.getAndAdd(this, -1);
        return true;
    }

    final void requireActive() {
        if (this != active()) {
            throw illegalState("is not the running context, and only that can do this");
        }
    }
}
