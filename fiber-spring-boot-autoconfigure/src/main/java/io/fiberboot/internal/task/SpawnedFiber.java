package io.fiberboot.internal.task;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.fiber.FiberTimings;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.concurrent.Alarm;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Handles;
import io.fiberboot.internal.concurrent.LiveSet;
import io.fiberboot.internal.concurrent.Log;
import io.fiberboot.internal.concurrent.Memory;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A fiber with a body: runs it, carries out what its {@link CompletionState} decides, and tells those who observe it. */
public final class SpawnedFiber<T extends @Nullable Object> extends Fiber<T>
        implements Runnable, CompletionState.Owner, LiveSet.Member {
    private static final VarHandle RARE = Handles.find(MethodHandles.lookup(), "rareState", RarelyUsedState.class);
    private static final Duration PAUSE = Duration.ofNanos(200_000);

    @SuppressWarnings("UnnecessaryLambda") // It is linked here, and not when the heap may be full.
    private static final BiFunction<@Nullable Object, @Nullable Throwable, Optional<Throwable>> FAILURE =
            (_, failure) -> Optional.ofNullable(failure);

    final Runner runner;
    public final CompletionState outcome = new CompletionState(this);

    /** Only the fiber itself changes it. Others may see the former one for a moment. */
    private String name;

    /** The low half of the id of the fiber that spawned this one, or 0. */
    private final int parent;

    /**
     * What the result will come from: a Callable or, if so marked, a Runnable, and later the stage that it returned.
     * An adapter would add an eighth to a waiting fiber.
     */
    private @Nullable Object body;

    private boolean bodyIsRunnable;
    private boolean bodyReturnsStage;
    private volatile boolean bodyOver;
    private volatile boolean terminated;

    /** Null until {@link #rareState()} is first called. */
    private volatile @Nullable RarelyUsedState rareState;

    private LiveSet.@Nullable Member @Nullable [] page;
    private byte slot;

    public SpawnedFiber(String name, Runner runner, @Nullable FiberContext parent) {
        this.name = name;
        this.parent = parent == null ? 0 : (int) parent.id();
        this.runner = runner;
    }

    /** Returns the calling fiber while its body runs, and null for its callbacks and on any other thread. */
    public static @Nullable SpawnedFiber<?> inBody() {
        return ThisFiber.current().orElse(null) instanceof SpawnedFiber<?> caller && !caller.bodyOver ? caller : null;
    }

    public void setBody(Callable<?> body, boolean returnsStage) {
        this.body = body;
        bodyReturnsStage = returnsStage;
    }

    public void setBody(Runnable body) {
        this.body = body;
        bodyIsRunnable = true;
    }

    RarelyUsedState rareState() {
        if (rareState == null) {
            RARE.compareAndSet(this, (RarelyUsedState) null, new RarelyUsedState());
        }
        return requireNonNull(rareState);
    }

    public @Nullable Admission admission() {
        RarelyUsedState present = rareState;
        return present == null ? null : present.admission;
    }

    private Ledger ledger() {
        return runner.ledger();
    }

    /** Gives a new fiber what few have. The call is the unfinished one that this fiber continues. */
    public void setOptions(
            @Nullable Admission admission,
            @Nullable Consumer<@Nullable Throwable> whenEnded,
            @Nullable SpawnedFiber<?> call,
            boolean continuable) {
        if (admission != null || whenEnded != null || call != null || continuable) {
            RarelyUsedState options = rareState();
            options.continuable = continuable;
            options.admission = admission;
            options.whenEnded = whenEnded;
            options.call = call == null ? null : call.outcome;
        }
    }

    /** Has another fiber carry on with this one's work, and be cancelled with it. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot fail.
    public void continueWith(SpawnedFiber<?> next) {
        rareState().continuedBy(next);
        next.runner.markAwaited();
        JoinInheritance.update(this);
        whenComplete((_, _) -> {
            if (outcome.isAborted()) {
                next.cancel(true);
            }
        });
    }

    /** Has the fiber's own thread run an action when the body has ended. */
    public void onExit(Runnable action) {
        rareState().addExitHook(action);
    }

    // From the start of the body to the end of the fiber.

    /** The whole life of the fiber's thread. */
    @Override
    public void run() {
        if (Thread.currentThread() != runner.thread()) {
            throw context().illegalState("is run by its manager alone");
        }
        CompletionState call = call();
        if (call != null && call.isAborted()) {
            cancel(false);
        }
        if (!outcome.start()) {
            runner.discard();
            runner.end();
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
        endBody(value, failure);
    }

    private Object takeBody() {
        Object taken = requireNonNull(body);
        body = null;
        ledger().started(this);
        return taken;
    }

    private void endBody(@Nullable Object value, @Nullable Throwable failure) {
        runExitHooks();
        markBodyOver();
        ledger().leave(this);
        try {
            if (!bodyReturnsStage || !(value instanceof CompletionStage<?> stage)) {
                completeFromBody(value, failure);
            } else if (Chains.isPlainlySuccessful(stage)) {
                completeFromBody(((Future<?>) stage).resultNow(), null);
            } else {
                chain(stage);
            }
        } finally {
            runExitHooks();
            runner.end();
        }
    }

    private void markBodyOver() {
        runner.stopTiming();
        bodyOver = true;
    }

    private void runExitHooks() {
        RarelyUsedState present = rareState;
        if (present != null) {
            present.runExitHooks();
        }
    }

    private void completeFromBody(@Nullable Object value, @Nullable Throwable failure) {
        if (outcome.complete()) {
            conclude(value, failure, false);
        } else {
            concludeCancelled();
        }
    }

    private void chain(CompletionStage<?> stage) {
        body = stage;
        // Another thread may finish the fiber at any moment from here on. Dependent stages that run on this one still
        // need the carriers and their timers.
        boolean heldOpen = ledger().holdOpen();
        try {
            if (outcome.chain()) {
                follow(stage);
            } else {
                cancelIfOwned(stage, 0);
                concludeCancelled();
            }
        } finally {
            runExitHooks();
            if (heldOpen) {
                ledger().letClose(this);
            }
        }
    }

    private void follow(CompletionStage<?> stage) {
        try {
            Chains.follow(stage, this::completeChained);
        } catch (RuntimeException | Error cannotFollow) {
            completeChained(null, cannotFollow);
        }
        if (runner.isAwaited()) {
            Joins.markAwaited(this);
        }
        JoinInheritance.update(this);
        outcome.followsStage();
        terminated = true;
        signalTerminated();
    }

    private void completeChained(@Nullable Object value, @Nullable Throwable failure) {
        if (outcome.completeChained()) {
            body = null;
            JoinInheritance.update(this);
            conclude(value, failure, false);
        }
    }

    /**
     * Cancels a returned stage only if it is a child that nobody else depends on. Any other may be shared, as the future
     * in a cache is.
     */
    private void cancelIfOwned(@Nullable Object stage, int ownDependents) {
        if (stage instanceof SpawnedFiber<?> child
                && child.parent == (int) context().id()
                && child.interestedStages() <= ownDependents) {
            Chains.cancel(child);
        }
    }

    private int interestedStages() {
        RarelyUsedState present = rareState;
        return getNumberOfDependents() - (present == null ? 0 : present.continuations);
    }

    @Override
    public void drop(@Nullable Object value, @Nullable Throwable failure) {
        body = null;
        markBodyOver();
        try {
            ledger().withdraw(this);
        } finally {
            conclude(value, failure, true);
        }
    }

    @Override
    public void unchain(@Nullable Object value, @Nullable Throwable failure) {
        Object stage = body;
        body = null;
        try {
            JoinInheritance.update(this);
        } finally {
            conclude(value, failure, true);
        }
        cancelIfOwned(stage, 1);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The signal cannot fail.
    private void conclude(@Nullable Object value, @Nullable Throwable failure, boolean cancelled) {
        report(failure, cancelled);
        RarelyUsedState present = rareState;
        try {
            if (present != null && present.isTerminationWatched()) {
                // The newest dependent stage runs first. An older one may be about to wait for this signal.
                whenComplete((_, _) -> signalTerminated());
            }
        } catch (OutOfMemoryError full) {
            // The signal then follows the dependent stages.
        }
        publish(value, failure);
        finish();
    }

    private void concludeCancelled() {
        outcome.acknowledge();
        report(publishedFailure(), true);
        terminated = true;
        finish();
    }

    private @Nullable Throwable publishedFailure() {
        while (true) {
            try {
                return handle(FAILURE).join().orElse(null);
            } catch (OutOfMemoryError full) {
                Memory.awaitSome();
            }
        }
    }

    private void report(@Nullable Throwable failure, boolean cancelled) {
        RarelyUsedState present = rareState;
        if (present != null) {
            present.ended(failure);
        }
        ledger().ended(this, failure, cancelled);
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // The value is the body's, its stage's or that given to complete.
    public void publish(@Nullable Object value, @Nullable Throwable failure) {
        while (true) {
            try {
                if (failure == null) {
                    super.complete((T) value);
                } else {
                    super.completeExceptionally(failure);
                }
                return;
            } catch (OutOfMemoryError full) {
                Memory.awaitSome();
            }
        }
    }

    private void finish() {
        signalTerminated();
        if (rareState != null && Thread.currentThread() == runner.thread()) {
            // Dependent stages may have added hooks. Once the fiber is finished, its carriers may stop under them.
            runExitHooks();
        }
        ledger().finished(this);
    }

    private void signalTerminated() {
        RarelyUsedState present = rareState;
        if (present != null) {
            present.signalTerminated();
        }
    }

    // Ending it from outside.

    /** Has the fiber time out, unless it has its outcome by then. */
    public void failAfter(Duration timeout) {
        Alarm alarm = ledger().schedule(
                        timeout,
                        () -> completeExceptionally(new TimeoutException(
                                context() + " did not finish within " + timeout.toMillis() + " ms")));
        rareState().timeout = alarm;
        if (outcome.isDecided()) {
            alarm.cancel();
        }
    }

    /** Returns when the fiber times out. */
    public long deadline() {
        RarelyUsedState present = rareState;
        Alarm alarm = present == null ? null : present.timeout;
        return alarm == null ? Deadlines.NONE : alarm.deadline();
    }

    /** Aborts for a caller that must not wait for callbacks. Returns true if the outcome was still open. */
    public boolean abortInBackground(Throwable failure) {
        Runnable rest = outcome.abort(null, failure, true);
        if (rest != null) {
            runCallback(rest);
        } else if (isCancelledInBody()) {
            runCallback(outcome::interruptOnce); // It may have been cancelled without an interrupt.
        }
        return rest != null;
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return (!isDone() && outcome.cancel(mayInterruptIfRunning, Thread.currentThread() != runner.thread()))
                || (isCancelled() && !outcome.isSealed());
    }

    @Override
    public boolean complete(T value) {
        return CompletionState.runIfWon(outcome.abort(value, null, false));
    }

    @Override
    public boolean completeExceptionally(Throwable failure) {
        return CompletionState.runIfWon(
                outcome.abort(null, requireNonNull(failure, "failure"), failure instanceof TimeoutException));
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

    // What the outcome needs of its owner.

    @Override
    public void interruptThread() {
        Thread thread = runner.thread();
        if (thread != null) {
            thread.interrupt();
        }
    }

    @Override
    public void stopOperation() {
        StoppableOperation operation = rareState().operation;
        if (operation != null) {
            runCallback(() -> Log.guard("Stopping the operation of a cancelled fiber", operation::stop));
        }
    }

    @Override
    public void runCallback(Runnable action) {
        ledger().runCallback(action);
    }

    @Override
    public void pause() {
        // In a loop, as the interrupt that is set again below makes the next park return without giving way.
        boolean interrupted = false;
        for (long deadline = Deadlines.after(PAUSE); !Deadlines.hasPassed(deadline); ) {
            interrupted |= Thread.interrupted();
            RuntimeContext.of(FiberContext.active()).park(this, deadline);
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public CancellationException cancellation() {
        return new CancellationException(context() + " was cancelled");
    }

    @Override
    public @Nullable CompletionState call() {
        RarelyUsedState present = rareState;
        return present == null ? null : present.call;
    }

    // What it waits for.

    @Override
    List<FiberAwareFuture<?>> awaited() {
        if (!outcome.isChained()) {
            FiberAwareFuture<?> joined = context().joining;
            return joined == null ? List.of() : List.of(joined);
        }
        RarelyUsedState present = rareState;
        return FiberAwareFuture.unfinishedAmong(Stream.of(body, present == null ? null : present.continuation));
    }

    @Override
    int priorityToLend(int received) {
        return runner.isRanked() ? properties().getEffectivePriority() : 0;
    }

    /** See {@link Joins#neededBy}. */
    List<Fiber<?>> needs() {
        FiberAwareFuture<?> joined = context().joining;
        return outcome.isChained() || (joined != null && blocker().orElse(null) == joined)
                ? Joins.fibersNeededBy(this)
                : List.of();
    }

    @Override
    boolean mayTimeOut() {
        // A timeout in a group's queue does not count: the fiber fails in any case, and should be told why.
        RarelyUsedState present = rareState;
        return present != null && present.timeout != null && runner.publicState() != FiberState.ADMITTING;
    }

    // What is on record.

    public boolean isBodyOver() {
        return bodyOver;
    }

    /** Tells whether the body runs although it has been cancelled. */
    public boolean isCancelledInBody() {
        return outcome.isCancelledWhileStarted() && !bodyOver;
    }

    @Override
    public CompletableFuture<@Nullable Void> terminated() {
        RarelyUsedState present = rareState();
        CompletableFuture<@Nullable Void> signal = present.terminated(this);
        // Dependent stages run before the flag is set, and one of them may be the caller.
        if (terminated || (isDone() && outcome.isDecided() && !outcome.isCancelledWhileStarted())) {
            signal.complete(null);
        }
        // Advice may go on with a call for as long as its future is open.
        CompletableFuture<?> over = present.continuable ? signal.thenCompose(_ -> handle((_, _) -> true)) : signal;
        return over.thenCompose(_ -> {
            Fiber<?> continuation = present.continuation;
            return continuation == null ? signal : continuation.terminated();
        });
    }

    @Override
    public RuntimeContext context() {
        return runner.context();
    }

    @Override
    public boolean promote(int priority) {
        boolean open = !isDone();
        if (open) {
            context().promote(priority);
        }
        return open;
    }

    @Override
    public String name() {
        return name;
    }

    public void rename(String next) {
        name = next;
    }

    @Override
    public @Nullable String group() {
        Admission admission = admission();
        return admission == null ? null : admission.name();
    }

    @Override
    public FiberState fiberState() {
        return bodyOver ? FiberState.ENDED : runner.publicState();
    }

    @Override
    public List<StackTraceElement> stackTrace() {
        Thread thread = runner.thread();
        return thread == null ? List.of() : List.of(thread.getStackTrace());
    }

    @Override
    public Optional<Object> blocker() {
        return Optional.ofNullable(runner.thread())
                .filter(thread ->
                        runner.publicState() == FiberState.BLOCKED && thread.getState() == Thread.State.WAITING)
                .map(LockSupport::getBlocker);
    }

    @Override
    public Optional<FiberTimings> timings() {
        return runner.timings();
    }

    @Override
    public void setSlot(LiveSet.@Nullable Member @Nullable [] page, int slot) {
        this.page = page;
        this.slot = (byte) slot;
    }

    @Override
    public LiveSet.@Nullable Member @Nullable [] page() {
        return page;
    }

    @Override
    public int slot() {
        return slot;
    }

    @Override
    public boolean isListed() {
        return outcome.isAccepted();
    }

    @Override
    public String toString() {
        return context() + " " + fiberState();
    }
}
