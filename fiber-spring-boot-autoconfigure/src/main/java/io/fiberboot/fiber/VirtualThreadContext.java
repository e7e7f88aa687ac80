package io.fiberboot.fiber;

import static java.util.Objects.requireNonNull;

import io.fiberboot.internal.concurrent.Admission;
import io.fiberboot.internal.concurrent.Alarm;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Parker;
import io.fiberboot.internal.platform.FallbackPool;
import io.fiberboot.internal.platform.StackHeadroom;
import io.fiberboot.internal.platform.VirtualThreads;
import io.fiberboot.internal.platform.WakeCause;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The context of a fiber, and the executor of its virtual thread.
 *
 * <p>It is also that thread's uncaught exception handler, which is how {@link #current} finds it: a thread local
 * would add a map to every fiber, a fifth of what a parked one takes.
 */
final class VirtualThreadContext extends Schedulable implements Executor, Thread.UncaughtExceptionHandler {
    /** The continuation of a fiber that has ended. Null would say that it has yet to get its thread. */
    @SuppressWarnings("UnnecessaryLambda") // It is linked here, and not at the end of some fiber's stack.
    private static final Runnable NOTHING_LEFT = () -> {};

    final SpawnedFiber<?> future;

    /** Runs the fiber now, or last did. */
    @Nullable
    CarrierLoop loop;

    @Nullable
    Stopwatch stopwatch;

    boolean usesCheckpoints;

    /** What the fiber is waiting for in {@link Joins}. */
    volatile @Nullable FiberAwareFuture<?> joining;

    private volatile boolean awaited;

    /** Whether the fiber has requeued itself to begin some other work. */
    private boolean queuesAsNew;

    private @Nullable Thread thread;
    private @Nullable Runnable continuation;

    VirtualThreadContext(SpawnedFiber<?> future, Carrier home, boolean pinned) {
        super(home, pinned);
        this.future = future;
    }

    /** Returns the fiber that the calling thread is, or null. */
    static @Nullable VirtualThreadContext current() {
        Thread thread = Thread.currentThread();
        if (!thread.isVirtual()) {
            return null;
        }
        Thread.UncaughtExceptionHandler handler = thread.getUncaughtExceptionHandler();
        if (handler instanceof VirtualThreadContext context && context.thread == thread) {
            return context;
        }
        return handler instanceof ThreadGroup ? null : CarrierLoop.contextRunning(thread);
    }

    @Nullable
    Thread thread() {
        return thread;
    }

    /** Returns what the fiber is parked on with no timeout, or null. */
    @Nullable
    Object blocker() {
        Thread present = state() == BLOCKED ? thread : null;
        return present != null && present.getState() == Thread.State.WAITING ? LockSupport.getBlocker(present) : null;
    }

    boolean hasThread() {
        return continuation != null;
    }

    /** Creates and starts the virtual thread, which hands its continuation to {@link #execute}. */
    void createThread() {
        ManagerSettings settings = carriers().settings;
        Thread created = VirtualThreads.create(this, future.name(), settings.classLoader(), future);
        created.setUncaughtExceptionHandler(this);
        thread = created;
        created.start();
    }

    /** The last act of the fiber's thread. Whoever keeps the future must not keep the thread, which is far larger. */
    void end() {
        setState(ENDED);
        thread = null;
        continuation = NOTHING_LEFT;
    }

    /** Interrupts the thread, unless that has ended. */
    void interrupt() {
        Thread present = thread;
        if (present != null) {
            present.interrupt();
        }
    }

    void resume() {
        requireNonNull(continuation).run();
    }

    /** Continues a started fiber without its carriers. The JDK ignores a run of a thread that is not runnable. */
    void resumeOnFallbackPool() {
        Runnable started = continuation;
        if (started != null) {
            FallbackPool.runUnmanaged(started);
            unpark(); // It may be waiting for a timer that nobody will expire.
        }
    }

    /** The JDK's own threads call this, and an exception would kill them: it must not throw, block or refuse. */
    @Override
    public void execute(Runnable submitted) {
        Thread caller = Thread.currentThread();
        Thread own = thread;
        CarrierLoop present = loop;
        boolean ownTurn = present != null && present.thread == caller && present.running == this;
        if (ownTurn && continuation == null) {
            continuation = submitted;
        } else if (own == null || submitted != continuation || !isScheduled()) {
            // A virtual thread that is created inside a fiber inherits this executor, but is no fiber.
            FallbackPool.runUnmanaged(submitted);
        } else if (ownTurn) {
            wakeCause = WakeCause.of(own, null);
            requireNonNull(present).resubmitted = true;
        } else {
            wake(WakeCause.of(own, caller));
            carriers().repeatLostWakeUp();
        }
    }

    @Override
    void post() {
        if (stopwatch != null) {
            stopwatch.becameReady();
        }
        super.post();
    }

    @Override
    void block(Object blocker) {
        CarrierLoop present = requireNonNull(loop);
        if (blocker instanceof Alarm && present.carrier.turn() != present.turn) {
            // The carrier has gone to a spare thread, which may be idle and knows nothing of this timer.
            present.carrier.wakeUp();
        }
        LockSupport.park(blocker);
    }

    @Override
    void unpark() {
        LockSupport.unpark(thread);
    }

    /** Yields so that the caller goes back to the algorithm before the next pick, and the child, if any, runs first. */
    void requeue(@Nullable VirtualThreadContext child) {
        CarrierLoop present = requireNonNull(loop);
        present.requeueFirst = true;
        present.dispatched = child;
        long turn = present.turn;
        Parker.tryYield();
        // A fiber with a native frame or a class initialiser on its stack cannot be switched out.
        if (loop == present && present.turn == turn && isScheduled()) {
            present.requeueFirst = false;
            present.dispatched = null;
            if (child != null) {
                child.post();
            }
        }
    }

    @Override
    public void requeueWith(CallAttributes given, boolean asNew) {
        CallAttributes next = carriers().manager.weights().weigh(given);
        requireActive();
        if (!isScheduled()) {
            super.requeueWith(next, asNew);
            return;
        }
        StackHeadroom.require();
        requireNonNull(loop).requeueFirst = true;
        queuesAsNew = asNew;
        try {
            super.requeueWith(next, asNew);
            requeue(null);
        } finally {
            queuesAsNew = false;
        }
    }

    void checkpoint() {
        if (isScheduled() && requireNonNull(loop).timeSlice.isSpent(this)) {
            StackHeadroom.require();
            requeue(null);
        }
    }

    /** Says that a fiber which has started is waiting for this one. */
    void markAwaited() {
        if (!awaited && isRanked()) {
            awaited = true;
            if (state() == READY && !hasThread()) {
                postNotice(false);
            }
        }
    }

    boolean isAwaited() {
        return awaited;
    }

    boolean isRanked() {
        return home.ranking != null;
    }

    @Override
    public boolean isUnderWay() {
        return (continuation != null && !queuesAsNew) || awaited;
    }

    @Override
    void propertiesChanged() {
        reorder();
        // The state is tested first: a ready fiber is not chained, and reading its future would miss the cache.
        if (joining != null || (state() != READY && future.outcome.isChained())) {
            Loans.update(future);
        }
    }

    /** A turn that is about to end by itself is not worth waking a spare for. */
    private boolean isGivingWay() {
        return Thread.currentThread() == thread && requireNonNull(loop).requeueFirst;
    }

    /** Moves the fiber in whichever queue holds it. */
    void reorder() {
        int state = state();
        if (state == READY || (future.outcome.isAccepted() && !future.isBodyOver())) {
            carriers().propertyChanges.increment();
        }
        Admission<FiberContext> admission = state == ADMITTING ? future.admission() : null;
        if (admission != null) {
            admission.changed(this);
        }
        Overtakings overtakings = carriers().overtakings;
        if (overtakings != null && state == RUNNING && !isGivingWay()) {
            overtakings.rankChanged(this);
        } else if (overtakings != null && state == INBOX) {
            carriers().wakeFor(this, pinned ? home : carriers().soleTaker(home));
        }
        super.propertiesChanged();
    }

    @Override
    public boolean is(ContextType type) {
        return type == ContextType.WORKER || (pinned && type == ContextType.PINNED);
    }

    @Override
    public boolean isTerminated() {
        return future.isBodyOver();
    }

    @Override
    public Optional<Fiber<?>> fiber() {
        return Optional.of(future);
    }

    @Override
    public void uncaughtException(Thread failed, Throwable failure) {
        requireNonNull(Thread.currentThread().getThreadGroup()).uncaughtException(failed, failure);
    }

    @Override
    public String toString() {
        return "Fiber " + id() + " (" + future.name() + ")";
    }
}
