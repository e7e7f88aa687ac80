package io.fiberboot.internal.task;

import io.fiberboot.fiber.Algorithm;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Handles;
import io.fiberboot.internal.concurrent.Party;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/** What every context has beyond the API: its attributes, what it waits for, and a way to sleep and be woken. */
public abstract class RuntimeContext extends FiberContext {
    /** The context of a thread that has made itself a carrier. Such a thread runs fibers while it waits for one. */
    public static final ThreadLocal<@Nullable RuntimeContext> HOST = new ThreadLocal<>();

    private static final VarHandle SIGNALS = Handles.find(MethodHandles.lookup(), "signals", int.class);
    private static final AtomicReferenceFieldUpdater<RuntimeContext, CallAttributes> ATTRIBUTES =
            AtomicReferenceFieldUpdater.newUpdater(RuntimeContext.class, CallAttributes.class, "attributes");

    /** One call of {@link #promote}. It is compared by identity, as two may have the same priority. */
    static final class Promotion {
        final int priority;

        Promotion(int priority) {
            this.priority = priority;
        }
    }

    volatile @Nullable Promotion latestPromotion;
    volatile int joinersPriority;

    /** What the fiber is waiting for in {@link Joins}. */
    volatile @Nullable FiberAwareFuture<?> joining;

    /** Others change only the priority, so the rest never changes while the context is queued. */
    private volatile CallAttributes attributes;

    private volatile int signals;
    private @Nullable FiberProperties properties;

    @SuppressWarnings("NullAway.Init") // The updater sets the attributes, and spares a spawn the fence.
    protected RuntimeContext(CallAttributes attributes) {
        ATTRIBUTES.lazySet(this, attributes);
    }

    public static RuntimeContext of(FiberContext context) {
        return (RuntimeContext) context;
    }

    /** Returns the attributes that a context has now, without what it inherits from those who wait for it. */
    public static CallAttributes attributesOf(FiberContext context) {
        return of(context).attributes.withPriority(context.properties().getPriority());
    }

    public static Party partyOf(FiberContext context) {
        return of(context).attributes.party();
    }

    /** Returns what a child starts with unless it is given something else. A priority is always given. */
    public final CallAttributes attributesForChild() {
        return attributes.forChild();
    }

    /**
     * Replaces the attributes of the running context, which then waits for its turn if it takes turns.
     *
     * @param asNew whether it holds nothing yet, and queues as work that has not started
     */
    public void requeueWith(CallAttributes next, boolean asNew) {
        CallAttributes present;
        do {
            present = attributes;
        } while (!ATTRIBUTES.compareAndSet(this, present, next.withPriority(present.priority())));
        properties().setPriority(next.priority()); // A user's properties may keep the priority themselves.
    }

    /** Sets the priority, now and for the time after any {@link AttributeScope} that is open. */
    final void promote(int priority) {
        properties().setPriority(priority); // A scope that opens from here on saves this.
        latestPromotion = new Promotion(priority); // One that closes from here on restores this.
        if (properties().getPriority() != priority) {
            properties().setPriority(priority); // One has closed in between.
        }
    }

    @Override
    protected final int storedPriority() {
        return attributes.priority();
    }

    @Override
    protected final void storePriority(int priority) {
        CallAttributes present;
        do {
            present = attributes;
        } while (!ATTRIBUTES.compareAndSet(this, present, present.withPriority(priority)));
    }

    @Override
    protected final int joinersPriority() {
        return joinersPriority;
    }

    @Override
    protected final @Nullable String tenantName() {
        return attributes.tenantName();
    }

    protected final boolean isJoining() {
        return joining != null;
    }

    @Override
    public final FiberProperties properties() {
        FiberProperties present = properties;
        if (present == null) {
            throw illegalState("has no properties until newProperties has returned them");
        }
        return present;
    }

    @Override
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

    @Override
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

    @Override
    public final void setReady() {
        SIGNALS.getAndAdd(this, 1);
        unpark();
    }

    /** Lets others run until an {@link #unpark}, an interrupt or the deadline, or for no reason. */
    public abstract void park(Object blocker, long deadline);

    public abstract void unpark();

    @SuppressWarnings("ThreadPriorityCheck") // On a fiber this is the switch itself.
    public void yieldNow() {
        Thread.yield();
    }

    public final void initProperties(FiberProperties properties) {
        this.properties = properties;
    }

    private void requireActive() {
        if (this != active()) {
            throw illegalState("is not the running context, and only that can do this");
        }
    }

    private boolean takeSignal() {
        if (signals == 0) {
            return false;
        }
        SIGNALS.getAndAdd(this, -1);
        return true;
    }

    public final IllegalStateException illegalState(String rule) {
        return new IllegalStateException(this + " " + rule);
    }
}
