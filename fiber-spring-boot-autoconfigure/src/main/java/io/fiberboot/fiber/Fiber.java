package io.fiberboot.fiber;

import io.fiberboot.internal.task.CompletedFiber;
import io.fiberboot.internal.task.DerivedFuture;
import io.fiberboot.internal.task.FiberAwareFuture;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The handle of a fiber, and the future of its result.
 *
 * <p>{@link #cancel} removes a fiber that has not started and, given true, interrupts one that has. Completing the
 * future from outside, as {@link #orTimeout} does, counts as {@code cancel(true)}. All of these return false once the
 * fiber has {@linkplain ThisFiber#seal sealed} its outcome. {@code cancel} lets any other commit that is under way
 * end first. The future is done at once, and {@link #terminated} says
 * when the body is over too.
 *
 * @param <T> the type of the result
 */
public abstract class Fiber<T extends @Nullable Object> extends FiberAwareFuture<T> {

    /** Only the runtime creates fibers. */
    protected Fiber() {}

    /** Returns a fiber that has ended with a value: what a {@code @FiberAsync} method returns from its body. */
    public static <T extends @Nullable Object> Fiber<T> completed(T value) {
        Fiber<T> fiber = new CompletedFiber<>();
        fiber.complete(value);
        return fiber;
    }

    /** Returns a fiber that has ended with a failure. */
    public static <T extends @Nullable Object> Fiber<T> failed(Throwable failure) {
        Fiber<T> fiber = new CompletedFiber<>();
        fiber.completeExceptionally(failure);
        return fiber;
    }

    /**
     * Like {@link CompletableFuture#allOf}, but the runtime can see which fibers a wait for the result is for. So the
     * waiter lends them its priority, leaves if it is cancelled, and gets an error instead of a deadlock in a group.
     */
    public static CompletableFuture<Void> allOf(CompletableFuture<?>... futures) {
        return DerivedFuture.relay(CompletableFuture.allOf(futures), futures);
    }

    /** Returns the fiber as algorithms see it. */
    public abstract FiberContext context();

    /** Returns the id of the context. */
    public long id() {
        return context().id();
    }

    /** Returns the name, which is also that of the fiber's thread. */
    public abstract String name();

    /** Returns the name of the group that admits the fiber, or null. */
    public @Nullable String group() {
        return null;
    }

    /** Returns where the fiber is. */
    public FiberState fiberState() {
        return FiberState.ENDED;
    }

    /** Returns the data by which the fiber is ordered. Any thread may change it at any time. */
    public FiberProperties properties() {
        return context().properties();
    }

    /**
     * Returns the properties as the type that the algorithm creates.
     *
     * @throws IllegalStateException if the algorithm creates another
     */
    public <P extends FiberProperties> P properties(Class<P> type) {
        FiberProperties properties = properties();
        if (!type.isInstance(properties)) {
            throw new IllegalStateException(context() + " has properties of type "
                    + properties.getClass().getName() + ", not " + type.getName()
                    + ". Run it on a scheduler whose algorithm creates those.");
        }
        return type.cast(properties);
    }

    /**
     * Sets the priority, unless that can no longer matter. It holds at once, and outlasts a {@code @FiberPriority} call
     * that the fiber is in.
     *
     * @return false if the future is done already, and nothing was changed
     */
    public boolean promote(int priority) {
        if (isDone()) {
            return false;
        }
        properties().setPriority(priority);
        return true;
    }

    /** Returns a future that completes, always normally, when the body has ended or is known never to start. */
    public CompletableFuture<@Nullable Void> terminated() {
        return CompletableFuture.completedFuture(null);
    }

    /** Returns the fiber's stack, which is empty before it starts and after it ends. */
    public List<StackTraceElement> stackTrace() {
        return List.of();
    }

    /** Returns the object that the fiber is parked on, if it is parked with no timeout: the fiber it joins, say. */
    public Optional<Object> blocker() {
        return Optional.empty();
    }

    /** Returns where the fiber's time has gone. It is empty without {@link FiberManager#keepTimings}. */
    public Optional<FiberTimings> timings() {
        return Optional.empty();
    }
}
