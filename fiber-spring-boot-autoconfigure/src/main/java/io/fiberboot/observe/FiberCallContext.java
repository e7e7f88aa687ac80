package io.fiberboot.observe;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.internal.aop.FiberAsyncObserver.Call;
import io.micrometer.observation.Observation;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** What an observation knows about one {@code @FiberAsync} call. That does not include its arguments. */
public final class FiberCallContext extends Observation.Context {
    /** How a call ended. */
    public enum Outcome {
        /** It has not ended yet. */
        UNKNOWN,
        /** It has a result. */
        SUCCESS,
        /** It threw an exception or timed out. */
        ERROR,
        /** It was cancelled. */
        CANCELLED,
        /** Its scheduler or its group refused it. */
        REJECTED
    }

    private final Call call;
    private volatile @Nullable Fiber<?> fiber;
    private volatile Outcome outcome = Outcome.UNKNOWN;
    private volatile @Nullable Duration connectionWait;

    FiberCallContext(Call call) {
        this.call = call;
    }

    /** Returns the method and where it was sent. */
    public Call call() {
        return call;
    }

    /** Returns the fiber, once the method has started. */
    public Optional<Fiber<?>> fiber() {
        return Optional.ofNullable(fiber);
    }

    /** Returns how the call ended. */
    public Outcome outcome() {
        return outcome;
    }

    /** Returns how much of its run time the method has waited for database connections, if it has asked for any. */
    public Optional<Duration> connectionWait() {
        return Optional.ofNullable(connectionWait);
    }

    /** Only the call's own fiber calls this. */
    void waitedForConnection(long nanos) {
        connectionWait = connectionWait().orElse(Duration.ZERO).plusNanos(nanos);
    }

    void startedOn(Fiber<?> fiber) {
        this.fiber = fiber;
    }

    void ended(@Nullable Throwable failure) {
        outcome = switch (failure) {
            case null -> Outcome.SUCCESS;
            case CancellationException _ -> Outcome.CANCELLED;
            case FiberRejectedException _ when fiber == null -> Outcome.REJECTED;
            default -> Outcome.ERROR;
        };
    }
}
