package io.fiberboot.fiber;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of a fiber, and who decides it: the body or someone outside. One compare-and-set on the phase picks the
 * winner.
 *
 * <pre>
 * NEW -> PENDING -> STARTED -> [SEALED] -> [CHAINED, CHAINED_SEALED] -> SETTLED
 *           |          |
 *        DROPPED   CANCELLED
 * </pre>
 */
final class Task<T extends @Nullable Object> extends FiberRecord<T> implements Runnable {
    private static final VarHandle PHASE = Handles.find(MethodHandles.lookup(), "phase", byte.class);

    /** Not accepted yet, which is the field's initial value of zero. */
    private static final byte NEW = 0;

    private static final byte PENDING = 1;
    private static final byte STARTED = 2;
    private static final byte SEALED = 3;

    /** The body has returned a stage that is not done. */
    private static final byte CHAINED = 4;

    private static final byte CHAINED_SEALED = 5;
    private static final byte SETTLED = 6;

    /** Decided from outside before the body started. */
    private static final byte DROPPED = 7;

    /** Decided from outside while the body ran. */
    private static final byte CANCELLED = 8;

    final Worker worker;

    /**
     * What the outcome will come from: a Callable or, if so marked, a Runnable, and later the stage that it returned.
     * An adapter would add an eighth to a waiting fiber.
     */
    private @Nullable Object body;

    private boolean bodyIsRunnable;

    /** Whether the body returns a stage whose outcome is the fiber's. */
    private boolean chains;

    private volatile byte phase;
    private volatile boolean sealed;
    private volatile boolean terminated;

    Task(String name, Carrier home, boolean pinned) {
        super(name);
        this.worker = new Worker(this, home, pinned);
    }

    @Override
    Worker worker() {
        return worker;
    }

    void setBody(Callable<?> body, boolean chains) {
        this.body = body;
        this.chains = chains;
    }

    void setBody(Runnable body) {
        this.body = body;
        bodyIsRunnable = true;
    }

    /** A volatile store, as the spawner then reads the gate, and a sweep closes the gate and then reads the phase. */
    void accepted() {
        phase = PENDING;
    }

    boolean isAccepted() {
        return phase != NEW;
    }

    /** Takes back an acceptance. Returns false if someone has cancelled the fiber first. */
    boolean revoke() {
        return movePhase(PENDING, DROPPED);
    }

    void propertiesChanged() {
        if (!isAccepted() || isBodyOver()) {
            return;
        }
        worker.crew().propertyChanges.increment();
        Admission admission = admission();
        if (admission != null && worker.state() == Schedulable.ADMITTING) {
            admission.changed(worker);
        }
    }

    /** Gives a fiber that has been picked for the first time its thread. Returns false if it is not to run. */
    boolean prepareToRun() {
        if (phase != DROPPED) {
            try {
                worker.createThread();
                return true;
            } catch (OutOfMemoryError e) {
                abortOnFallbackPool(e);
            }
        }
        discard();
        return false;
    }

    /** Lets go of a dropped fiber that had already been sent to the carriers. */
    void discard() {
        worker.setState(Schedulable.ENDED);
        manager().intake.droppedInQueue.decrementAndGet();
    }

    /** The whole life of the fiber's thread. */
    @Override
    public void run() {
        if (Thread.currentThread() != worker.thread()) {
            throw worker.broken("is run by its manager alone");
        }
        if (!movePhase(PENDING, STARTED)) {
            discard();
            worker.end();
            return;
        }
        Object value = null;
        Throwable failure = null;
        try {
            if (bodyIsRunnable) {
                ((Runnable) takeBody()).run();
            } else {
                value = ((Callable<?>) takeBody()).call();
            }
        } catch (Throwable thrown) {
            failure = thrown;
        }
        end(value, failure);
    }

    private Object takeBody() {
        Object taken = requireNonNull(body);
        body = null;
        if (manager().listeners.any()) {
            manager().listeners.tell(listener -> listener.started(this));
        }
        return taken;
    }

    private void end(@Nullable Object value, @Nullable Throwable failure) {
        TaskExtras present = extras;
        if (present != null) {
            present.runExitHooks();
        }
        markBodyOver();
        manager().intake.leave(worker, present == null ? null : present.admission);
        leaveLowPriorityCarrier();
        try {
            if (!chains || !(value instanceof CompletionStage<?> stage)) {
                settle(value, failure);
            } else if (Chains.isPlainlySuccessful(stage)) {
                settle(((Future<?>) stage).resultNow(), null);
            } else {
                chain(stage);
            }
        } finally {
            if (extras != null) {
                extras.runExitHooks();
            }
            worker.end();
        }
    }

    private void settle(@Nullable Object value, @Nullable Throwable failure) {
        if (movePhase(STARTED, SETTLED) || movePhase(SEALED, SETTLED)) {
            conclude(value, failure, false);
        } else {
            concludeCancelled();
        }
    }

    /** Dependent stages start other people's threads, such as a web server's, which must not inherit a nice value. */
    private void leaveLowPriorityCarrier() {
        if (worker.crew().settings.threadPriority() == ThreadPriority.LOW) {
            worker.setState(Schedulable.ENDED);
            worker.yieldNow();
        }
    }

    private void chain(CompletionStage<?> stage) {
        body = stage;
        if (!movePhase(STARTED, CHAINED) && !movePhase(SEALED, CHAINED_SEALED)) {
            Chains.cancel(stage);
            concludeCancelled();
            return;
        }
        try {
            Chains.follow(stage, this::settleChained);
        } catch (RuntimeException | Error cannotFollow) {
            settleChained(null, cannotFollow);
        }
        applyPostponedFailure();
        terminated = true;
        signalTerminated();
    }

    private void settleChained(@Nullable Object value, @Nullable Throwable failure) {
        if (movePhase(CHAINED, SETTLED) || movePhase(CHAINED_SEALED, SETTLED)) {
            body = null;
            conclude(value, failure, false);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The signal cannot fail.
    private void conclude(@Nullable Object value, @Nullable Throwable failure, boolean cancelled) {
        report(failure, cancelled);
        if (extras != null && extras.isTerminationWatched()) {
            // The newest dependent stage runs first. An older one may be about to wait for this signal.
            whenComplete((_, _) -> signalTerminated());
        }
        publish(value, failure);
        retire();
    }

    private void concludeCancelled() {
        awaitCanceller();
        report(handle((_, failure) -> Optional.ofNullable(failure)).join().orElse(null), true);
        terminated = true;
        retire();
    }

    /** The canceller interrupts and then completes the future, so after this no interrupt is set or on its way. */
    private void awaitCanceller() {
        while (!isDone()) {
            worker.yieldNow();
        }
        Thread.interrupted();
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // The value is the body's, its stage's or that given to complete.
    private void publish(@Nullable Object value, @Nullable Throwable failure) {
        if (failure == null) {
            super.complete((T) value);
        } else {
            super.completeExceptionally(failure);
        }
    }

    private void retire() {
        signalTerminated();
        if (extras != null && Thread.currentThread() == worker.thread()) {
            // Hooks that dependent stages added. Once the fiber is off the books, its carriers may stop under them.
            extras.runExitHooks();
        }
        manager().intake.finished(this);
    }

    /** Makes the body's outcome final, and returns false if it already was. Only the fiber itself calls this. */
    boolean seal() {
        if (movePhase(STARTED, SEALED)) {
            sealed = true;
            return true;
        }
        if (isCancelledWhileRunning()) {
            awaitCanceller();
            throw cancellation();
        }
        return false;
    }

    void unseal() {
        if (phase == SEALED) {
            sealed = false;
            phase = STARTED;
            applyPostponedFailure();
        }
    }

    /** A timeout or a shutdown comes once. If the seal refuses it, it must strike should the fiber go on after all. */
    private @Nullable Runnable abortOrPostpone(Throwable failure) {
        Runnable rest = abort(null, failure, true, true);
        if (rest != null || isDone()) {
            return rest;
        }
        extras().postponedFailure = failure;
        return abort(null, failure, true, true);
    }

    private void applyPostponedFailure() {
        Throwable failure = extras == null ? null : extras.postponedFailure;
        if (failure != null) {
            runIfWon(abort(null, failure, true, true));
        }
    }

    /**
     * Decides the outcome from outside. Returns what the winner must then run, which includes other people's
     * callbacks, or null if it is too late.
     */
    private @Nullable Runnable abort(
            @Nullable Object value, @Nullable Throwable failure, boolean interrupt, boolean evenIfChainedAndSealed) {
        StackHeadroom.require();
        if (movePhase(PENDING, DROPPED)) {
            return () -> {
                body = null;
                markBodyOver();
                manager().intake.withdraw(this);
                conclude(value, failure, true);
            };
        }
        if (movePhase(STARTED, CANCELLED)) {
            return () -> {
                try {
                    if (interrupt) {
                        worker.interrupt();
                    }
                } finally {
                    publish(value, failure);
                }
            };
        }
        if (movePhase(CHAINED, SETTLED) || (evenIfChainedAndSealed && movePhase(CHAINED_SEALED, SETTLED))) {
            return () -> {
                conclude(value, failure, true);
                Chains.cancel((CompletionStage<?>) body);
            };
        }
        return null;
    }

    private static boolean runIfWon(@Nullable Runnable rest) {
        if (rest != null) {
            rest.run();
        }
        return rest != null;
    }

    /** Has the fiber time out, unless it has its outcome by then. */
    void failAfter(Duration timeout) {
        Alarm alarm = manager()
                .schedule(
                        timeout,
                        () -> completeExceptionally(
                                new TimeoutException(worker + " did not finish within " + timeout.toMillis() + " ms")));
        extras().timeout = alarm;
        if (phase >= SETTLED) {
            alarm.cancel();
        }
    }

    /** Aborts for a caller that must not wait for callbacks. Returns true if the outcome was still open. */
    boolean abortOnFallbackPool(Throwable failure) {
        Runnable rest = abortOrPostpone(failure);
        if (rest != null) {
            FallbackPool.run(worker.crew().settings.classLoader(), rest);
        } else if (isCancelledWhileRunning()) {
            // It may have been cancelled without an interrupt.
            FallbackPool.run(null, worker::interrupt);
        }
        return rest != null;
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        // The stage of a sealed body can still time out, but its work is done: true from here would be a lie.
        return (!isDone() && runIfWon(abort(null, cancellation(), mayInterruptIfRunning, false)))
                || (isCancelled() && !sealed);
    }

    CancellationException cancellation() {
        return new CancellationException(worker + " was cancelled");
    }

    @Override
    public boolean complete(T value) {
        return runIfWon(abort(value, null, true, true));
    }

    @Override
    public boolean completeExceptionally(Throwable failure) {
        requireNonNull(failure, "failure");
        return runIfWon(
                failure instanceof TimeoutException ? abortOrPostpone(failure) : abort(null, failure, true, true));
    }

    @Override
    public CompletableFuture<T> completeAsync(Supplier<? extends T> supplier, Executor executor) {
        executor.execute(() -> {
            try {
                complete(supplier.get());
            } catch (Throwable failure) {
                completeExceptionally(failure);
            }
        });
        return this;
    }

    @Override
    public void obtrudeValue(T value) {
        complete(value);
        super.obtrudeValue(value);
    }

    @Override
    public void obtrudeException(Throwable failure) {
        completeExceptionally(failure);
        super.obtrudeException(failure);
    }

    private boolean movePhase(byte expected, byte next) {
        return phase == expected && PHASE.compareAndSet(this, expected, next);
    }

    boolean isPending() {
        return phase == PENDING;
    }

    boolean isDropped() {
        return phase == DROPPED;
    }

    boolean isCancelledWhileRunning() {
        return phase == CANCELLED && !isBodyOver();
    }

    @Override
    public CompletableFuture<@Nullable Void> terminated() {
        Stage<@Nullable Void> signal = extras().terminated();
        // Dependent stages run before the flag is set, and one of them may be the caller.
        if (terminated || (isDone() && (phase == SETTLED || phase == DROPPED))) {
            signal.complete(null);
        }
        return signal.copy();
    }
}
