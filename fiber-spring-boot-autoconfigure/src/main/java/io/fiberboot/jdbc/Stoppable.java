package io.fiberboot.jdbc;

import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.fiber.ThisFiber.Computation;
import io.fiberboot.internal.concurrent.Handles;
import io.fiberboot.internal.platform.FallbackPool;
import io.fiberboot.internal.task.StoppableOperation;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One call that a cancellation must end by other means than an interrupt, which closes the socket or the file that a
 * virtual thread is using. It is asked to stop, repeatedly, and forced if that has not helped in time. The call does not
 * return while a request is under way, so none can hit what its thread or its connection does next.
 */
abstract class Stoppable extends StoppableOperation {
    /** How long asking may take. */
    static final Duration PATIENCE = Duration.ofSeconds(5);

    private static final long FIRST_PAUSE_MILLIS = 50;
    private static final long LONGEST_PAUSE_MILLIS = 1_000;
    private static final VarHandle STATE = Handles.find(MethodHandles.lookup(), "state", Object.class);
    private static final Object ENDED = new Object();

    /** Null while the call runs undisturbed, then a {@link Stopping} or {@link #ENDED}. */
    @SuppressWarnings("UnusedVariable") // Used through STATE.
    private volatile @Nullable Object state;

    private record Stopping(CountDownLatch callEnded, Semaphore over) {}

    /** Asks the call to stop, on another thread. A request can come too early to count, so more follow. */
    abstract void ask(boolean again);

    /** Ends the call at any price, on another thread. */
    abstract void force();

    /** Runs on the caller's thread if there has been an attempt to stop the call, and after the last one. */
    abstract void afterStop(@Nullable Throwable failure);

    /** Keeps a cancelled fiber from starting something new. */
    static void refuseIfCancelled() {
        if (ThisFiber.isCancelled()) {
            throw refusal();
        }
    }

    private static CancellationException refusal() {
        return new CancellationException("This fiber has been cancelled, so it may no longer use the database."
                + " Put clean-up that must still run in ThisFiber.shielded.");
    }

    /** Unless this throws, {@link #end} is due. */
    final void beginUnlessCancelled() {
        if (enter()) {
            CancellationException refusal = refusal();
            end(refusal);
            throw refusal;
        }
    }

    /** Like {@link #beginUnlessCancelled}. A call that begins after the cancellation is limited from its start. */
    final void beginAnyway() {
        if (enter()) {
            try {
                FallbackPool.runCallback(Thread.currentThread().getContextClassLoader(), this::stop);
            } catch (RuntimeException | Error noThread) {
                end(noThread);
                throw noThread;
            }
        }
    }

    /** Makes a call that has begun, and ends it. */
    final <T extends @Nullable Object, E extends Throwable> T endAfter(Computation<T, E> call) throws E {
        Throwable failure = null;
        try {
            return call.call();
        } catch (Throwable thrown) {
            failure = thrown;
            throw thrown;
        } finally {
            end(failure);
        }
    }

    final void end(@Nullable Throwable failure) {
        try {
            if (STATE.getAndSet(this, ENDED) instanceof Stopping stopping) {
                stopping.callEnded.countDown();
                stopping.over.acquireUninterruptibly();
                afterStop(failure);
            }
        } finally {
            leave();
        }
    }

    @Override
    protected final void stop() {
        Stopping stopping = new Stopping(new CountDownLatch(1), new Semaphore(0));
        if (!STATE.compareAndSet(this, null, stopping)) {
            return;
        }
        // A request needs the network too, and may hang as the call does. So another thread keeps the time.
        Thread asker = Thread.currentThread();
        CountDownLatch asked = new CountDownLatch(1);
        FallbackPool.runCallback(asker.getContextClassLoader(), () -> forceIfLate(asker, asked, stopping.over));
        try {
            askUntil(stopping.callEnded);
        } finally {
            asked.countDown();
        }
    }

    private void forceIfLate(Thread asker, CountDownLatch asked, Semaphore over) {
        try {
            if (!asked.await(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)) {
                asker.interrupt();
                force();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            over.release();
        }
    }

    private void askUntil(CountDownLatch callEnded) {
        try {
            long pause = 0;
            while (!callEnded.await(pause, TimeUnit.MILLISECONDS)) {
                ask(pause > 0);
                pause = Math.clamp(2 * pause, FIRST_PAUSE_MILLIS, LONGEST_PAUSE_MILLIS);
            }
        } catch (InterruptedException outOfPatience) {
            // The call is being forced.
        }
    }
}
