package io.fiberboot.internal.task;

import static java.util.Objects.requireNonNull;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A stage that follows others, and knows which. Its links to them are weak: a source that can still complete is kept
 * by whoever will complete it, and a pipeline that is extended for ever must not keep its past.
 */
public final class DerivedFuture<T extends @Nullable Object> extends FiberAwareFuture<T> {

    private volatile List<Supplier<@Nullable Object>> sources;

    public DerivedFuture(CompletionStage<?>... sources) {
        this.sources = linksTo(sources);
    }

    /** Records that a stage needs a second source too, and returns it. */
    static <U extends @Nullable Object> CompletableFuture<U> needing(
            CompletionStage<?> source, CompletableFuture<U> stage) {
        ((DerivedFuture<U>) stage).add(linksTo(source));
        return stage;
    }

    /** Records that either its first source or a second completes a stage, and returns it. */
    static <U extends @Nullable Object> CompletableFuture<U> orElse(
            CompletionStage<?> source, CompletableFuture<U> stage) {
        if (!(stage instanceof DerivedFuture<U> derived)) {
            return stage; // The second source was done, and has made the stage itself.
        }
        derived.markMayCompleteAlone();
        return needing(source, stage);
    }

    /** Composes a stage, which will need the one that the function returns. */
    static <T extends @Nullable Object, U extends @Nullable Object> CompletableFuture<U> composing(
            Function<? super T, ? extends CompletionStage<U>> next,
            Function<Function<T, CompletionStage<U>>, CompletableFuture<U>> compose) {
        requireNonNull(next);
        // The function may run before the composed stage exists, so a placeholder stands between them.
        DerivedFuture<U> placeholder = new DerivedFuture<>();
        CompletableFuture<U> stage = compose.apply(value -> {
            CompletionStage<U> returned = next.apply(value);
            placeholder.add(linksTo(returned));
            return returned;
        });
        ((DerivedFuture<U>) stage).add(List.of(() -> placeholder));
        return stage;
    }

    /** Returns a stage that completes as the given one does, and counts as needing the sources. */
    @SuppressWarnings("FutureReturnValueIgnored") // The result goes to the relay.
    public static <U extends @Nullable Object> CompletableFuture<U> relay(
            CompletionStage<U> stage, CompletionStage<?>... sources) {
        DerivedFuture<U> relay = new DerivedFuture<>(sources);
        stage.whenComplete((value, failure) -> {
            if (failure == null) {
                relay.complete(value);
            } else {
                relay.completeExceptionally(failure);
            }
        });
        return relay;
    }

    @Override
    List<FiberAwareFuture<?>> awaited() {
        return unfinishedAmong(sources.stream().map(Supplier::get));
    }

    /** Only one thread ever adds to a stage. */
    private void add(List<Supplier<@Nullable Object>> links) {
        if (!links.isEmpty()) {
            List<Supplier<@Nullable Object>> all = new ArrayList<>(sources);
            all.addAll(links);
            sources = all;
            JoinInheritance.update(this);
        }
    }

    private static List<Supplier<@Nullable Object>> linksTo(CompletionStage<?>... stages) {
        List<Supplier<@Nullable Object>> links = new ArrayList<>(stages.length);
        for (CompletionStage<?> stage : stages) {
            if (stage instanceof FiberAwareFuture<?> future && !future.isDone()) {
                links.add(new Link(future));
            }
        }
        return links;
    }

    private static final class Link extends WeakReference<Object> implements Supplier<@Nullable Object> {
        Link(Object source) {
            super(source);
        }
    }
}
