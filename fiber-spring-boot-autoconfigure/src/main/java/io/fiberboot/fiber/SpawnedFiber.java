package io.fiberboot.fiber;

import static java.util.Objects.requireNonNull;

import io.fiberboot.internal.concurrent.Admission;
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
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A fiber with a body: runs it, carries out what its {@link Outcome} decides, and tells those who observe it. */
final class SpawnedFiber<T extends @Nullable Object> extends Fiber<T>
        implements Runnable, Outcome.Owner, LiveSet.Member {
    private static final VarHandle EXTRAS = Handles.find(MethodHandles.lookup(), "extras", FiberExtras.class);
    private static final Duration PAUSE = Duration.ofNanos(200_000);

    @SuppressWarnings("UnnecessaryLambda") // It is linked here, and not when the heap may be full.
    private static final BiFunction<@Nullable Object, @Nullable Throwable, Optional<Throwable>> FAILURE =
            (_, failure) -> Optional.ofNullable(failure);

    final VirtualThreadContext context;
    final Outcome outcome = new Outcome(this);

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

    /** Null until {@link #extras()} is first called. */
    private volatile @Nullable FiberExtras extras;

    private LiveSet.@Nullable Member @Nullable [] page;
    private byte slot;

    SpawnedFiber(String name, Carrier home, boolean pinned, @Nullable FiberContext parent) {
        this.name = name;
        this.parent = parent == null ? 0 : (int) parent.id();
        this.context = new VirtualThreadContext(this, home, pinned);
    }

    /** Returns the calling fiber while its body runs, and null for its callbacks and on any other thread. */
    static @Nullable SpawnedFiber<?> inBody() {
        VirtualThreadContext caller = VirtualThreadContext.current();
        return caller == null || caller.future.bodyOver ? null : caller.future;
    }

    void setBody(Callable<?> body, boolean returnsStage) {
        this.body = body;
        bodyReturnsStage = returnsStage;
    }

    void setBody(Runnable body) {
        this.body = body;
        bodyIsRunnable = true;
    }

    FiberExtras extras() {
        if (extras == null) {
            EXTRAS.compareAndSet(this, (FiberExtras) null, new FiberExtras());
        }
        return requireNonNull(extras);
    }

    @Nullable
    Admission<FiberContext> admission() {
        FiberExtras present = extras;
        return present == null ? null : present.admission;
    }

    FiberManager manager() {
        return context.carriers().manager;
    }

    private Submissions submissions() {
        return manager().submissions;
    }

    // From the start of the body to the end of the fiber.

    /** Lets go of a dropped fiber that had already been sent to the carriers. */
    void discard() {
        context.setState(Schedulable.ENDED);
        submissions().discarded();
    }

    /** The whole life of the fiber's thread. */
    @Override
    public void run() {
        if (Thread.currentThread() != context.thread()) {
            throw context.illegalState("is run by its manager alone");
        }
        Outcome call = call();
        if (call != null && call.isAborted()) {
            cancel(false);
        }
        if (!outcome.start()) {
            discard();
            context.end();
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
        manager().listeners.started(this);
        return taken;
    }

    private void endBody(@Nullable Object value, @Nullable Throwable failure) {
        runExitHooks();
        markBodyOver();
        submissions().leave(this);
        leaveLowPriorityCarrier();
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
            context.end();
        }
    }

    private void markBodyOver() {
        Stopwatch stopwatch = context.stopwatch;
        if (stopwatch != null) {
            stopwatch.stop();
        }
        bodyOver = true;
    }

    private void runExitHooks() {
        FiberExtras present = extras;
        if (present != null) {
            present.runExitHooks();
        }
    }

    /** Dependent stages start other people's threads, such as a web server's, which must not inherit a nice value. */
    private void leaveLowPriorityCarrier() {
        if (context.carriers().settings.threadPriority() == ThreadPriority.LOW) {
            context.setState(Schedulable.ENDED);
            context.yieldNow();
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
        boolean heldOpen = submissions().holdOpen();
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
                submissions().letClose(context);
            }
        }
    }

    private void follow(CompletionStage<?> stage) {
        try {
            Chains.follow(stage, this::completeChained);
        } catch (RuntimeException | Error cannotFollow) {
            completeChained(null, cannotFollow);
        }
        if (context.isAwaited()) {
            Joins.markAwaited(this);
        }
        Loans.update(this);
        outcome.followsStage();
        terminated = true;
        signalTerminated();
    }

    private void completeChained(@Nullable Object value, @Nullable Throwable failure) {
        if (outcome.completeChained()) {
            body = null;
            Loans.update(this);
            conclude(value, failure, false);
        }
    }

    /**
     * Cancels a returned stage only if it is a child that nobody else depends on. Any other may be shared, as the future
     * in a cache is.
     */
    private void cancelIfOwned(@Nullable Object stage, int ownDependents) {
        if (stage instanceof SpawnedFiber<?> child
                && child.parent == (int) context.id()
                && child.interestedStages() <= ownDependents) {
            Chains.cancel(child);
        }
    }

    private int interestedStages() {
        FiberExtras present = extras;
        return getNumberOfDependents() - (present == null ? 0 : present.continuations);
    }

    @Override
    public void drop(@Nullable Object value, @Nullable Throwable failure) {
        body = null;
        markBodyOver();
        try {
            submissions().withdraw(this);
        } finally {
            conclude(value, failure, true);
        }
    }

    @Override
    public void unchain(@Nullable Object value, @Nullable Throwable failure) {
        Object stage = body;
        body = null;
        try {
            Loans.update(this);
        } finally {
            conclude(value, failure, true);
        }
        cancelIfOwned(stage, 1);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The signal cannot fail.
    private void conclude(@Nullable Object value, @Nullable Throwable failure, boolean cancelled) {
        report(failure, cancelled);
        FiberExtras present = extras;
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
        FiberExtras present = extras;
        if (present != null) {
            present.ended(failure);
        }
        manager().listeners.ended(this, failure, cancelled);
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
        if (extras != null && Thread.currentThread() == context.thread()) {
            // Dependent stages may have added hooks. Once the fiber is finished, its carriers may stop under them.
            runExitHooks();
        }
        submissions().finished(this);
    }

    private void signalTerminated() {
        FiberExtras present = extras;
        if (present != null) {
            present.signalTerminated();
        }
    }

    // Ending it from outside.

    /** Has the fiber time out, unless it has its outcome by then. */
    void failAfter(Duration timeout) {
        Alarm alarm = submissions()
                .schedule(
                        timeout,
                        () -> completeExceptionally(new TimeoutException(
                                context + " did not finish within " + timeout.toMillis() + " ms")));
        extras().timeout = alarm;
        if (outcome.isDecided()) {
            alarm.cancel();
        }
    }

    /** Aborts for a caller that must not wait for callbacks. Returns true if the outcome was still open. */
    boolean abortInBackground(Throwable failure) {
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
        return (!isDone() && outcome.cancel(mayInterruptIfRunning, Thread.currentThread() != context.thread()))
                || (isCancelled() && !outcome.isSealed());
    }

    @Override
    public boolean complete(T value) {
        return Outcome.runIfWon(outcome.abort(value, null, false));
    }

    @Override
    public boolean completeExceptionally(Throwable failure) {
        return Outcome.runIfWon(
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
        context.interrupt();
    }

    @Override
    public void stopOperation() {
        StoppableOperation operation = extras().operation;
        if (operation != null) {
            runCallback(() -> Log.guard("Stopping the operation of a cancelled fiber", operation::stop));
        }
    }

    @Override
    public void runCallback(Runnable action) {
        context.carriers().runCallback(action);
    }

    @Override
    public void pause() {
        // In a loop, as the interrupt that is set again below makes the next park return without giving way.
        boolean interrupted = false;
        for (long deadline = Deadlines.after(PAUSE); !Deadlines.hasPassed(deadline); ) {
            interrupted |= Thread.interrupted();
            FiberContext.active().park(this, deadline);
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public CancellationException cancellation() {
        return new CancellationException(context + " was cancelled");
    }

    @Override
    public @Nullable Outcome call() {
        FiberExtras present = extras;
        return present == null ? null : present.call;
    }

    // What it waits for.

    @Override
    List<FiberAwareFuture<?>> awaited() {
        if (!outcome.isChained()) {
            FiberAwareFuture<?> joined = context.joining;
            return joined == null ? List.of() : List.of(joined);
        }
        FiberExtras present = extras;
        return unfinishedAmong(Stream.of(body, present == null ? null : present.continuation));
    }

    @Override
    int priorityToLend(int received) {
        return context.isRanked() ? properties().getEffectivePriority() : 0;
    }

    @Override
    public List<Fiber<?>> needs() {
        FiberAwareFuture<?> joined = context.joining;
        return outcome.isChained() || (joined != null && context.blocker() == joined)
                ? Joins.fibersNeededBy(this)
                : List.of();
    }

    @Override
    boolean mayCompleteAlone() {
        // A timeout in a group's queue does not count: the fiber fails in any case, and should be told why.
        FiberExtras present = extras;
        return super.mayCompleteAlone()
                || (present != null && present.timeout != null && context.state() != Schedulable.ADMITTING);
    }

    // What is on record.

    boolean isBodyOver() {
        return bodyOver;
    }

    /** Tells whether the body runs although it has been cancelled. */
    boolean isCancelledInBody() {
        return outcome.isCancelledWhileStarted() && !bodyOver;
    }

    @Override
    public CompletableFuture<@Nullable Void> terminated() {
        FiberExtras present = extras();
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
    public FiberContext context() {
        return context;
    }

    @Override
    public String name() {
        return name;
    }

    void rename(String next) {
        name = next;
    }

    @Override
    public @Nullable String group() {
        Admission<FiberContext> admission = admission();
        return admission == null ? null : admission.name();
    }

    @Override
    public FiberState fiberState() {
        return bodyOver ? FiberState.ENDED : context.publicState();
    }

    @Override
    public List<StackTraceElement> stackTrace() {
        Thread thread = context.thread();
        return thread == null ? List.of() : List.of(thread.getStackTrace());
    }

    @Override
    public Optional<Object> blocker() {
        return Optional.ofNullable(context.blocker());
    }

    @Override
    public Optional<FiberTimings> timings() {
        return Optional.ofNullable(context.stopwatch).map(Stopwatch::read);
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
        return context + " " + fiberState();
    }
}
