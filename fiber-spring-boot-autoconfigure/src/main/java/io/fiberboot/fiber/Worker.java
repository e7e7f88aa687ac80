package io.fiberboot.fiber;

import static java.util.Objects.requireNonNull;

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
final class Worker extends Schedulable implements Executor, Thread.UncaughtExceptionHandler {
    /** The continuation of a fiber that has ended. Null would say that it has yet to get its thread. */
    @SuppressWarnings("UnnecessaryLambda") // It is linked here, and not at the end of some fiber's stack.
    private static final Runnable NOTHING_LEFT = () -> {};

    final Task<?> task;

    /** Runs the fiber now, or last did. */
    @Nullable
    Runner runner;

    @Nullable
    Stopwatch stopwatch;

    boolean usesCheckpoints;

    /** Counted by {@link StackHeadroom}. */
    int operations;

    private @Nullable Thread thread;
    private @Nullable Runnable continuation;

    Worker(Task<?> task, Carrier home, boolean pinned) {
        super(home, pinned);
        this.task = task;
    }

    /** Returns the fiber that the calling thread is, or null. */
    static @Nullable Worker current() {
        Thread thread = Thread.currentThread();
        if (!thread.isVirtual()) {
            return null;
        }
        Thread.UncaughtExceptionHandler handler = thread.getUncaughtExceptionHandler();
        if (handler instanceof Worker worker && worker.thread == thread) {
            return worker;
        }
        return handler instanceof ThreadGroup ? null : Runner.workerRunning(thread);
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
        ManagerSettings settings = crew().settings;
        Thread created = VirtualThreads.create(this, task.name(), settings.classLoader(), task);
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
            FallbackPool.STRAYS.execute(started);
            unpark(); // It may be waiting for a timer that nobody will expire.
        }
    }

    /** The JDK's own threads call this, and one exception would kill them: it must not throw, block or refuse. */
    @Override
    public void execute(Runnable submitted) {
        Thread caller = Thread.currentThread();
        Thread own = thread;
        Runner present = runner;
        boolean ownSlice = present != null && present.thread == caller && present.worker == this;
        if (ownSlice && continuation == null) {
            continuation = submitted;
        } else if (own == null || submitted != continuation || !isScheduled()) {
            // A virtual thread that is created inside a fiber inherits this executor, but is no fiber.
            FallbackPool.STRAYS.execute(submitted);
        } else if (ownSlice) {
            wakeCause = WakeCause.of(own, null);
            requireNonNull(present).resubmitted = true;
        } else {
            wake(WakeCause.of(own, caller));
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
        Runner present = requireNonNull(runner);
        if (blocker instanceof Alarm && present.carrier.slice() != present.slice) {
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
    void requeue(@Nullable Worker child) {
        Runner present = requireNonNull(runner);
        present.requeueFirst = true;
        present.dispatched = child;
        long slice = present.slice;
        tryYield();
        // A fiber with a native frame or a class initialiser on its stack cannot be switched out.
        if (runner == present && present.slice == slice && isScheduled()) {
            present.requeueFirst = false;
            present.dispatched = null;
            if (child != null) {
                child.post();
            }
        }
    }

    /** Yields if it can, for callers in the middle of something. A switch needs stack and heap for every frame. */
    @SuppressWarnings("ThreadPriorityCheck") // On a fiber this is the switch itself.
    static void tryYield() {
        try {
            Thread.yield();
        } catch (StackOverflowError | OutOfMemoryError noRoomToSwitch) {
            // The caller goes on, as it does when it is pinned.
        }
    }

    void checkpoint() {
        if (isScheduled() && requireNonNull(runner).timeSlice.isSpent(this)) {
            StackHeadroom.require();
            requeue(null);
        }
    }

    @Override
    void propertiesChanged() {
        // A ready fiber is the usual case, and among many its task is one more cache miss.
        if (state() == READY) {
            crew().propertyChanges.increment();
        } else {
            task.propertiesChanged();
        }
        super.propertiesChanged();
    }

    @Override
    public boolean is(ContextType type) {
        return type == ContextType.WORKER || (pinned && type == ContextType.PINNED);
    }

    @Override
    public boolean isTerminated() {
        return task.isBodyOver();
    }

    @Override
    public Optional<Fiber<?>> fiber() {
        return Optional.of(task);
    }

    @Override
    public void uncaughtException(Thread failed, Throwable failure) {
        requireNonNull(Thread.currentThread().getThreadGroup()).uncaughtException(failed, failure);
    }

    @Override
    public String toString() {
        return "Fiber " + id() + " (" + task.name() + ")";
    }
}
