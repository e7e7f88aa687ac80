package io.fiberboot.internal.task;

import static java.util.Objects.requireNonNull;

import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A future that the runtime can see into. Fibers {@linkplain Joins wait for it} in the order that they came, and it
 * knows which futures it is waiting for itself, so that {@linkplain JoinInheritance priorities are lent} and deadlocks are proved
 * through it. The stages derived from it are the same.
 */
public abstract class FiberAwareFuture<T extends @Nullable Object> extends CompletableFuture<T> {
    private static final VarHandle JOINERS = Handles.find(MethodHandles.lookup(), "joiners", Queue.class);
    private static final VarHandle INHERITANCE =
            Handles.find(MethodHandles.lookup(), "inheritance", JoinInheritance.class);

    private volatile @Nullable Queue<RuntimeContext> joiners;
    private volatile @Nullable JoinInheritance inheritance;
    private volatile boolean mayCompleteAlone;

    protected FiberAwareFuture() {}

    /** Returns the futures that this one is waiting for now. */
    List<FiberAwareFuture<?>> awaited() {
        return List.of();
    }

    /** Returns the priority that goes on to {@link #awaited}, given the highest that this future has been lent. */
    int priorityToLend(int received) {
        return received;
    }

    /** Tells whether this future may complete although one that it waits for never does. */
    final boolean mayCompleteAlone() {
        return mayCompleteAlone || mayTimeOut();
    }

    boolean mayTimeOut() {
        return false;
    }

    final void markMayCompleteAlone() {
        mayCompleteAlone = true;
    }

    static List<FiberAwareFuture<?>> unfinishedAmong(Stream<? extends @Nullable Object> stages) {
        return stages.<FiberAwareFuture<?>>mapMulti((stage, found) -> {
                    if (stage instanceof FiberAwareFuture<?> future && !future.isDone()) {
                        found.accept(future);
                    }
                })
                .toList();
    }

    final boolean hasInheritance() {
        return inheritance != null;
    }

    final JoinInheritance inheritance() {
        if (inheritance == null) {
            INHERITANCE.compareAndSet(this, (JoinInheritance) null, new JoinInheritance(this));
        }
        return requireNonNull(inheritance);
    }

    /** A {@code CompletableFuture} wakes the last waiter first, so all of ours share one of its callbacks. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot fail.
    final Queue<RuntimeContext> joiners() {
        Queue<RuntimeContext> present = joiners;
        if (present != null) {
            return present;
        }
        Queue<RuntimeContext> created = new ConcurrentLinkedQueue<>();
        if (JOINERS.compareAndSet(this, null, created)) {
            handle((_, _) -> {
                for (RuntimeContext waiter = created.poll(); waiter != null; waiter = created.poll()) {
                    waiter.unpark();
                }
                return Boolean.TRUE;
            });
        }
        return requireNonNull(joiners);
    }

    @Override
    public T join() {
        if (isDone() || Joins.awaitUninterruptibly(this)) {
            return super.join();
        }
        Joins.beginOwnWait(this);
        try {
            return super.join();
        } finally {
            Joins.endOwnWait();
        }
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        if (isDone() || Joins.await(this, Deadlines.NONE)) {
            return super.get();
        }
        Joins.beginOwnWait(this);
        try {
            return super.get();
        } finally {
            Joins.endOwnWait();
        }
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        if (isDone() || Joins.await(this, Deadlines.after(unit.toNanos(timeout)))) {
            return super.get(0, unit);
        }
        Joins.beginOwnWait(this);
        try {
            return super.get(timeout, unit);
        } finally {
            Joins.endOwnWait();
        }
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
        return new DerivedFuture<>(this);
    }

    @Override
    public CompletableFuture<T> orTimeout(long timeout, TimeUnit unit) {
        markMayCompleteAlone();
        return super.orTimeout(timeout, unit);
    }

    @Override
    public CompletableFuture<T> completeOnTimeout(T value, long timeout, TimeUnit unit) {
        markMayCompleteAlone();
        return super.completeOnTimeout(value, timeout, unit);
    }

    // The stages that have a second source, of which newIncompleteFuture is not told.

    @Override
    public <U extends @Nullable Object> CompletableFuture<U> thenCompose(
            Function<? super T, ? extends CompletionStage<U>> next) {
        return DerivedFuture.<T, U>composing(next, followed -> super.thenCompose(followed));
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<U> thenComposeAsync(
            Function<? super T, ? extends CompletionStage<U>> next) {
        return DerivedFuture.<T, U>composing(next, followed -> super.thenComposeAsync(followed));
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<U> thenComposeAsync(
            Function<? super T, ? extends CompletionStage<U>> next, Executor executor) {
        return DerivedFuture.<T, U>composing(next, followed -> super.thenComposeAsync(followed, executor));
    }

    @Override
    public <U extends @Nullable Object, V extends @Nullable Object> CompletableFuture<V> thenCombine(
            CompletionStage<? extends U> other, BiFunction<? super T, ? super U, ? extends V> combine) {
        return DerivedFuture.needing(other, super.thenCombine(other, combine));
    }

    @Override
    public <U extends @Nullable Object, V extends @Nullable Object> CompletableFuture<V> thenCombineAsync(
            CompletionStage<? extends U> other, BiFunction<? super T, ? super U, ? extends V> combine) {
        return DerivedFuture.needing(other, super.thenCombineAsync(other, combine));
    }

    @Override
    public <U extends @Nullable Object, V extends @Nullable Object> CompletableFuture<V> thenCombineAsync(
            CompletionStage<? extends U> other,
            BiFunction<? super T, ? super U, ? extends V> combine,
            Executor executor) {
        return DerivedFuture.needing(other, super.thenCombineAsync(other, combine, executor));
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<Void> thenAcceptBoth(
            CompletionStage<? extends U> other, BiConsumer<? super T, ? super U> action) {
        return DerivedFuture.needing(other, super.thenAcceptBoth(other, action));
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<Void> thenAcceptBothAsync(
            CompletionStage<? extends U> other, BiConsumer<? super T, ? super U> action) {
        return DerivedFuture.needing(other, super.thenAcceptBothAsync(other, action));
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<Void> thenAcceptBothAsync(
            CompletionStage<? extends U> other, BiConsumer<? super T, ? super U> action, Executor executor) {
        return DerivedFuture.needing(other, super.thenAcceptBothAsync(other, action, executor));
    }

    @Override
    public CompletableFuture<Void> runAfterBoth(CompletionStage<?> other, Runnable action) {
        return DerivedFuture.needing(other, super.runAfterBoth(other, action));
    }

    @Override
    public CompletableFuture<Void> runAfterBothAsync(CompletionStage<?> other, Runnable action) {
        return DerivedFuture.needing(other, super.runAfterBothAsync(other, action));
    }

    @Override
    public CompletableFuture<Void> runAfterBothAsync(CompletionStage<?> other, Runnable action, Executor executor) {
        return DerivedFuture.needing(other, super.runAfterBothAsync(other, action, executor));
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<U> applyToEither(
            CompletionStage<? extends T> other, Function<? super T, U> action) {
        return DerivedFuture.orElse(other, super.applyToEither(other, action));
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<U> applyToEitherAsync(
            CompletionStage<? extends T> other, Function<? super T, U> action) {
        return DerivedFuture.orElse(other, super.applyToEitherAsync(other, action));
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<U> applyToEitherAsync(
            CompletionStage<? extends T> other, Function<? super T, U> action, Executor executor) {
        return DerivedFuture.orElse(other, super.applyToEitherAsync(other, action, executor));
    }

    @Override
    public CompletableFuture<Void> acceptEither(CompletionStage<? extends T> other, Consumer<? super T> action) {
        return DerivedFuture.orElse(other, super.acceptEither(other, action));
    }

    @Override
    public CompletableFuture<Void> acceptEitherAsync(CompletionStage<? extends T> other, Consumer<? super T> action) {
        return DerivedFuture.orElse(other, super.acceptEitherAsync(other, action));
    }

    @Override
    public CompletableFuture<Void> acceptEitherAsync(
            CompletionStage<? extends T> other, Consumer<? super T> action, Executor executor) {
        return DerivedFuture.orElse(other, super.acceptEitherAsync(other, action, executor));
    }

    @Override
    public CompletableFuture<Void> runAfterEither(CompletionStage<?> other, Runnable action) {
        return DerivedFuture.orElse(other, super.runAfterEither(other, action));
    }

    @Override
    public CompletableFuture<Void> runAfterEitherAsync(CompletionStage<?> other, Runnable action) {
        return DerivedFuture.orElse(other, super.runAfterEitherAsync(other, action));
    }

    @Override
    public CompletableFuture<Void> runAfterEitherAsync(CompletionStage<?> other, Runnable action, Executor executor) {
        return DerivedFuture.orElse(other, super.runAfterEitherAsync(other, action, executor));
    }
}
