package io.fiberboot.internal.concurrent;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A body inside a decorator, which knows only {@link Runnable}: carries the result or the exception across. */
public final class DecoratedBody implements Callable<@Nullable Object> {
    private final Runnable decorated;
    private boolean ran;
    private @Nullable Object value;
    private @Nullable Throwable failure;

    public DecoratedBody(Callable<?> body, UnaryOperator<Runnable> decorator) {
        decorated = requireNonNull(decorator.apply(() -> run(body)), "The task decorator returned null");
    }

    private void run(Callable<?> body) {
        ran = true;
        try {
            value = body.call();
        } catch (Throwable thrown) {
            failure = thrown;
        }
    }

    @Override
    public @Nullable Object call() throws Exception {
        decorated.run();
        if (!ran) {
            throw new IllegalStateException("The task decorator " + decorated + " returned without running the task");
        }
        if (failure != null) {
            DecoratedBody.<Exception>rethrow(failure);
        }
        return value;
    }

    @SuppressWarnings("unchecked") // A body can throw any Throwable, and its future fails with exactly that.
    private static <E extends Throwable> void rethrow(Throwable failure) throws E {
        throw (E) failure;
    }
}
