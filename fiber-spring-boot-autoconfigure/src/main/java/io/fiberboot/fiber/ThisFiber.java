package io.fiberboot.fiber;

import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.platform.StackSpace;
import io.fiberboot.internal.task.DerivedFuture;
import io.fiberboot.internal.task.RuntimeContext;
import io.fiberboot.internal.task.SpawnedFiber;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * What the running fiber can do to itself. On a thread that has made itself a carrier, the waits run its fibers. On
 * any other thread they are ordinary waits and there is never a cancellation, so the same code runs in a plain unit test.
 */
public final class ThisFiber {
    private ThisFiber() {}

    /**
     * Code that returns nothing.
     *
     * @param <E> what it may throw
     */
    @FunctionalInterface
    public interface Action<E extends Throwable> {
        /** Runs the code. */
        void run() throws E;
    }

    /**
     * Code that returns a value.
     *
     * @param <T> what it returns
     * @param <E> what it may throw
     */
    @FunctionalInterface
    public interface Computation<T extends @Nullable Object, E extends Throwable> {
        /** Runs the code. */
        T call() throws E;
    }

    /** Returns the calling fiber. */
    public static Optional<Fiber<?>> current() {
        return Optional.ofNullable(Caller.fiber());
    }

    /** Returns the manager of the calling fiber. */
    public static Optional<FiberManager> manager() {
        return Optional.ofNullable(Caller.manager());
    }

    /**
     * Returns the time until the nearest deadline, which is zero once that has passed. A deadline comes from the caller's own
     * {@code timeout}, or from the client of its request.
     */
    public static Optional<Duration> timeLeft() {
        long deadline = Caller.deadline();
        return deadline == Deadlines.NONE
                ? Optional.empty()
                : Optional.of(Duration.ofNanos(Math.max(0, deadline - System.nanoTime())));
    }

    /** Lets another ready fiber run, whatever its priority, if there is one. */
    public static void yieldNow() {
        Caller.yieldNow();
    }

    /** Sleeps on the manager's timers, which cost less than the JDK's. A duration of zero or less yields. */
    public static void sleep(Duration duration) throws InterruptedException {
        StackSpace.require();
        long deadline = Deadlines.after(duration);
        RuntimeContext self = Caller.context();
        boolean first = true;
        while (!Thread.interrupted()) {
            if (!first && Deadlines.hasPassed(deadline)) {
                return;
            } else if (duration.isPositive()) {
                self.park(self, deadline);
            } else {
                self.yieldNow();
            }
            first = false;
        }
        throw new InterruptedException();
    }

    /**
     * For long computations: once the time slice is spent, gives way to a ready fiber of the same or a higher
     * priority. Until then it costs next to nothing.
     *
     * @throws CancellationException if the fiber has been cancelled
     */
    public static void checkpoint() {
        SpawnedFiber<?> fiber = Caller.checkpoint();
        if (fiber != null && isCancelled(fiber)) {
            throw fiber.cancellation();
        }
    }

    /** Tells whether the calling fiber has been cancelled, has timed out or was completed from outside. */
    public static boolean isCancelled() {
        SpawnedFiber<?> fiber = SpawnedFiber.inBody();
        return fiber != null && isCancelled(fiber);
    }

    private static boolean isCancelled(SpawnedFiber<?> fiber) {
        return fiber.isCancelledInBody() && !fiber.outcome.isShielded();
    }

    /**
     * Runs clean-up that must happen even if the fiber is cancelled, before or meanwhile. Inside, there is no interrupt,
     * {@link #isCancelled} is false and transactions commit. Afterwards the cancellation and its interrupt are back.
     */
    public static <E extends Throwable> void shielded(Action<E> action) throws E {
        ThisFiber.<Boolean, E>shielded(() -> {
            action.run();
            return true;
        });
    }

    /** Like {@link #shielded(Action)}, and returns the result. */
    public static <T extends @Nullable Object, E extends Throwable> T shielded(Computation<T, E> computation) throws E {
        SpawnedFiber<?> fiber = SpawnedFiber.inBody();
        if (fiber == null) {
            return computation.call();
        }
        StackSpace.require();
        int marks = fiber.outcome.withholdInterrupt(true);
        try {
            return computation.call();
        } finally {
            fiber.outcome.restore(marks);
        }
    }

    /**
     * Passes the point of no return, such as a commit: from here on, {@link Fiber#cancel} returns false.
     *
     * @return true if this call sealed the fiber; false if it was sealed already, or the caller is no fiber
     * @throws CancellationException if cancellation came first. The interrupt is then cleared, so that a rollback can
     *     do its I/O.
     */
    public static boolean seal() {
        SpawnedFiber<?> fiber = SpawnedFiber.inBody();
        return fiber != null && fiber.outcome.seal();
    }

    /** Takes back a {@link #seal} whose commit has failed. A timeout or a shutdown that came meanwhile strikes now. */
    public static void unseal() {
        SpawnedFiber<?> fiber = SpawnedFiber.inBody();
        if (fiber != null) {
            fiber.outcome.unseal();
        }
    }

    /** Joins any stage, such as that of {@code CompletableFuture.allOf}, in the way that a {@link Fiber} is joined. */
    public static <T extends @Nullable Object> T join(CompletionStage<T> stage) {
        return DerivedFuture.relay(stage, stage).join();
    }
}
