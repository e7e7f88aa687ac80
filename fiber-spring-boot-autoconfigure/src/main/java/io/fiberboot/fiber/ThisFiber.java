package io.fiberboot.fiber;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * What the running fiber can do to itself. On a thread that has made itself a carrier, the waits run its fibers. On
 * any other thread each method does the nearest thing, so the same code runs in a plain unit test.
 */
public final class ThisFiber {
    private ThisFiber() {}

    /** Returns the calling fiber. */
    public static Optional<Fiber<?>> current() {
        Worker worker = Worker.current();
        return worker == null ? Optional.empty() : Optional.of(worker.task);
    }

    /** Returns the manager of the calling fiber. */
    public static Optional<FiberManager> manager() {
        Worker worker = Worker.current();
        return worker == null ? Optional.empty() : Optional.of(worker.crew().manager);
    }

    /** Lets another ready fiber run, whatever its priority, if there is one. */
    @SuppressWarnings("ThreadPriorityCheck") // On a fiber this is the switch itself.
    public static void yieldNow() {
        HostContext host = Thread.currentThread().isVirtual() ? null : Runner.currentHost();
        if (host != null && Runner.activeContext() == host) {
            StackHeadroom.require();
            host.yieldNow();
        } else {
            // A fiber needs no headroom: the rest of its yield runs on the carrier's own stack.
            StackHeadroom.limitDepth(Worker.current());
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
        Worker worker = Worker.current();
        if (worker != null) {
            worker.checkpoint();
            if (worker.task.isCancelledWhileRunning()) {
                throw worker.task.cancellation();
            }
        }
    }

    /** Tells whether the calling fiber has been cancelled, has timed out or was completed from outside. */
    public static boolean isCancelled() {
        Worker worker = Worker.current();
        return worker != null && worker.task.isCancelledWhileRunning();
    }

    /**
     * Passes the point of no return, such as a commit: from here on, {@link Fiber#cancel} returns false.
     *
     * @return true if this call sealed the fiber; false if it was sealed already, or the caller is no fiber
     * @throws CancellationException if cancellation came first. The interrupt is then cleared, so that a rollback can
     *     do its I/O.
     */
    public static boolean seal() {
        Worker worker = Worker.current();
        return worker != null && worker.task.seal();
    }

    /** Takes back a {@link #seal} whose commit has failed. A timeout or a shutdown that came meanwhile strikes now. */
    public static void unseal() {
        Worker worker = Worker.current();
        if (worker != null) {
            worker.task.unseal();
        }
    }

    /** Joins any stage, such as that of {@code allOf}, in the way that a {@link Fiber} is joined. */
    @SuppressWarnings("FutureReturnValueIgnored") // The outcome goes to the relay.
    public static <T extends @Nullable Object> T join(CompletionStage<T> stage) {
        Stage<T> relay = new Stage<>();
        stage.whenComplete((value, failure) -> {
            if (failure == null) {
                relay.complete(value);
            } else {
                relay.completeExceptionally(failure);
            }
        });
        return relay.join();
    }

    /** Has the calling fiber run an action when its body has ended. Returns false if the caller is no fiber. */
    public static boolean onExit(Runnable action) {
        Worker worker = Worker.current();
        if (worker != null) {
            worker.task.extras().addExitHook(requireNonNull(action, "action"));
        }
        return worker != null;
    }
}
