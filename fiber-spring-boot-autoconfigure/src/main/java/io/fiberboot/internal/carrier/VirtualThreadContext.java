package io.fiberboot.internal.carrier;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.ContextType;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberTimings;
import io.fiberboot.internal.concurrent.Alarm;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Parker;
import io.fiberboot.internal.platform.FallbackPool;
import io.fiberboot.internal.platform.StackSpace;
import io.fiberboot.internal.platform.VirtualThreads;
import io.fiberboot.internal.platform.WakeCause;
import io.fiberboot.internal.task.Admission;
import io.fiberboot.internal.task.JoinInheritance;
import io.fiberboot.internal.task.Ledger;
import io.fiberboot.internal.task.Runner;
import io.fiberboot.internal.task.RuntimeContext;
import io.fiberboot.internal.task.SpawnedFiber;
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
final class VirtualThreadContext extends ScheduledContext implements Runner, Executor, Thread.UncaughtExceptionHandler {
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

    private volatile boolean awaited;

    /** Whether the fiber has requeued itself to begin some other work. */
    private boolean queuesAsNew;

    private @Nullable Thread thread;
    private @Nullable Runnable continuation;

    VirtualThreadContext(
            String name, Carrier home, boolean pinned, CallAttributes attributes, @Nullable FiberContext parent) {
        super(home, pinned, attributes);
        this.future = new SpawnedFiber<>(name, this, parent);
    }

    static VirtualThreadContext of(SpawnedFiber<?> fiber) {
        return (VirtualThreadContext) fiber.context();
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

    @Override
    public SpawnedFiber<?> future() {
        return future;
    }

    @Override
    public RuntimeContext context() {
        return this;
    }

    @Override
    public Ledger ledger() {
        return carriers().manager.submissions;
    }

    @Override
    public Optional<FiberTimings> timings() {
        return stopwatch == null ? Optional.empty() : Optional.of(stopwatch.read());
    }

    @Override
    public void stopTiming() {
        if (stopwatch != null) {
            stopwatch.stop();
        }
    }

    @Override
    public void discard() {
        setState(ENDED);
        carriers().manager.submissions.discarded();
    }

    @Override
    public @Nullable Thread thread() {
        return thread;
    }

    boolean hasThread() {
        return continuation != null;
    }

    /** Creates the virtual thread. Called by a spawner, it can pass on that one's inheritable thread locals. */
    Thread createThread(boolean inheritsLocals) {
        Thread created =
                VirtualThreads.create(this, future.name(), carriers().settings.classLoader(), future, inheritsLocals);
        created.setUncaughtExceptionHandler(this);
        thread = created;
        return created;
    }

    /** Starts the virtual thread, which hands its continuation to {@link #execute}. */
    void startThread() {
        Thread present = thread;
        (present != null && present.getState() == Thread.State.NEW ? present : createThread(false)).start();
    }

    /** Whoever keeps the future must not keep the thread, which is far larger. */
    @Override
    public void end() {
        setState(ENDED);
        thread = null;
        continuation = NOTHING_LEFT;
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
    public void unpark() {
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
        if (!isScheduled()) {
            super.requeueWith(next, asNew);
            return;
        }
        StackSpace.require();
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
            StackSpace.require();
            requeue(null);
        }
    }

    @Override
    public void markAwaited() {
        if (!awaited && isRanked()) {
            awaited = true;
            if (state() == READY && !hasThread()) {
                postNotice(false);
            }
        }
    }

    @Override
    public boolean isAwaited() {
        return awaited;
    }

    @Override
    public boolean isRanked() {
        return home.ranking != null;
    }

    @Override
    public boolean isUnderWay() {
        return (continuation != null && !queuesAsNew) || awaited;
    }

    @Override
    protected void propertiesChanged() {
        reorder();
        // The state is tested first: a ready fiber is not chained, and reading its future would miss the cache.
        if (isJoining() || (state() != READY && future.outcome.isChained())) {
            JoinInheritance.update(future);
        }
    }

    /** A turn that is about to end by itself is not worth waking a spare for. */
    private boolean isGivingWay() {
        return Thread.currentThread() == thread && requireNonNull(loop).requeueFirst;
    }

    @Override
    public void reorder() {
        int state = state();
        if (state == READY || (future.outcome.isAccepted() && !future.isBodyOver())) {
            carriers().propertyChanges.increment();
        }
        Admission admission = state == ADMITTING ? future.admission() : null;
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
