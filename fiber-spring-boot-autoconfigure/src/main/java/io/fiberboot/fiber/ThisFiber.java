package io.fiberboot.fiber;

import static java.util.Objects.requireNonNull;

import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.platform.StackHeadroom;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionStage;
import java.util.function.LongConsumer;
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
        VirtualThreadContext context = VirtualThreadContext.current();
        return context == null ? Optional.empty() : Optional.of(context.future);
    }

    /** Returns the manager of the calling fiber. */
    public static Optional<FiberManager> manager() {
        VirtualThreadContext context = VirtualThreadContext.current();
        return context == null ? Optional.empty() : Optional.of(context.carriers().manager);
    }

    /** Lets another ready fiber run, whatever its priority, if there is one. */
    @SuppressWarnings("ThreadPriorityCheck") // On a fiber this is the switch itself.
    public static void yieldNow() {
        HostContext host = Thread.currentThread().isVirtual() ? null : CarrierLoop.currentHost();
        if (host != null && CarrierLoop.activeContext() == host) {
            StackHeadroom.require();
            host.yieldNow();
        } else {
            // A fiber needs no headroom: the rest of its yield runs on the carrier's own stack.

            Thread.yield();
        }
    }

    /** Sleeps on the manager's timers, which cost less than the JDK's. A duration of zero or less yields. */
    public static void sleep(Duration duration) throws InterruptedException {
        StackHeadroom.require();
        long deadline = Deadlines.after(duration);
        FiberContext self = FiberContext.active();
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
        VirtualThreadContext context = VirtualThreadContext.current();
        if (context != null) {
            context.checkpoint();
            if (isCancelled(context.future)) {
                throw context.future.cancellation();
            }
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
        StackHeadroom.require();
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

    /**
     * Holds cancellation off for one commit, after which the fiber can be cancelled again. Calls may nest.
     *
     * @return true if {@link #endCommit} is due; false if the caller is shielded or no fiber
     * @throws CancellationException as {@link #seal} does
     * @hidden
     */
    public static boolean beginCommit() {
        SpawnedFiber<?> fiber = SpawnedFiber.inBody();
        return fiber != null && fiber.outcome.beginCommit();
    }

    /**
     * Ends a {@link #beginCommit} that returned true.
     *
     * @hidden
     */
    public static void endCommit() {
        requireNonNull(SpawnedFiber.inBody(), "no commit has begun").outcome.endCommit();
    }

    /** Joins any stage, such as that of {@code CompletableFuture.allOf}, in the way that a {@link Fiber} is joined. */
    public static <T extends @Nullable Object> T join(CompletionStage<T> stage) {
        return DerivedFuture.relay(stage, stage).join();
    }

    /**
     * Renames the calling fiber and its thread. Any other thread keeps its name.
     *
     * @hidden
     */
    public static void rename(String name) {
        VirtualThreadContext context = VirtualThreadContext.current();
        if (context != null) {
            context.future.rename(name);
            Thread.currentThread().setName(name);
        }
    }

    /**
     * Has a listener told how long each turn of the calling fiber takes, from now on. The carrier calls it, so it must
     * neither block nor throw.
     *
     * @return the part of the present turn that the listener which it replaces is now not told of
     * @hidden
     */
    public static long timeTurns(@Nullable LongConsumer listener) {
        VirtualThreadContext context = VirtualThreadContext.current();
        if (context == null) {
            return 0;
        }
        if (context.stopwatch == null) {
            context.stopwatch = new Stopwatch();
        }
        return context.stopwatch.timeTurns(listener);
    }

    /** Has the calling fiber run an action when its body has ended. Returns false if the caller is no fiber.
     *
     * @hidden
     */
    public static boolean onExit(Runnable action) {
        VirtualThreadContext context = VirtualThreadContext.current();
        if (context != null) {
            context.future.extras().addExitHook(requireNonNull(action, "action"));
        }
        return context != null;
    }
}
