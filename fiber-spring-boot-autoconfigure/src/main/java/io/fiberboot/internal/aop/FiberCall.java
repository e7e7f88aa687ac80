package io.fiberboot.internal.aop;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.aop.FiberAsyncObserver.Watch;
import io.fiberboot.internal.support.Body;
import io.fiberboot.internal.transaction.AfterCommitSignal;
import io.fiberboot.internal.transaction.CancellationVeto;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** One call: the body of its fiber, and who is told how it ends. */
final class FiberCall implements Callable<@Nullable CompletionStage<Object>> {
    private static final Log log = LogFactory.getLog(FiberAsync.class);

    private final FiberMethod called;
    private final MethodInvocation invocation;
    private final boolean unwatched;
    private final @Nullable Runnable first;
    private List<Watch> watches = List.of();

    /** Completes when the call ends, if the method may return a plain {@code Future}. */
    private final @Nullable CompletableFuture<Boolean> ended;

    /** Set once the handler has been told, or must not be. */
    private volatile boolean accountedFor;

    /**
     * Creates the call.
     *
     * @param unwatched whether no caller will see the future, so that a failure is for the handler
     * @param first runs on the fiber before any advice, and may fail the call
     */
    FiberCall(FiberMethod called, MethodInvocation invocation, boolean unwatched, @Nullable Runnable first) {
        this.called = called;
        this.invocation = invocation;
        this.unwatched = unwatched;
        this.first = first;
        this.ended = method().getReturnType() == Future.class ? new CompletableFuture<>() : null;
    }

    /** Returns the stage of the caller's commit, if it is in a transaction. A rollback is no failure to report. */
    Optional<CompletionStage<?>> callersCommit() {
        return AfterCommitSignal.ofCurrentTransaction(() -> accountedFor = true);
    }

    void show(FiberAsyncObserver.Call description, List<FiberAsyncObserver> observers) {
        watches = new ArrayList<>(observers.size());
        for (FiberAsyncObserver observer : observers) {
            try {
                Watch watch = observer.called(description);
                if (watch != null) {
                    watches.add(watch);
                }
            } catch (RuntimeException e) {
                log.error("An observer failed at a call of " + method(), e);
            }
        }
    }

    Fiber<?> spawn(FiberBuilder builder) {
        try {
            boolean followed = unwatched || ended != null || !watches.isEmpty();
            return (followed ? builder.whenEnded(this::ended) : builder).spawnChained(this);
        } catch (RuntimeException | Error refusal) {
            endWatches(refusal);
            throw refusal;
        }
    }

    @Override
    public @Nullable CompletionStage<Object> call() {
        try {
            if (first != null) {
                first.run();
            }
            return runPart(invocation::proceed);
        } catch (Throwable failure) {
            // Reported here, the handler sees the caller's context. A cancellation is reported by ended.
            if (unwatched && !ThisFiber.isCancelled()) {
                report(failure);
            }
            throw FiberCall.<RuntimeException>rethrow(failure);
        }
    }

    /** Runs the advice and the method on the calling fiber, or what is left of them. It may throw anything. */
    @Nullable
    CompletionStage<Object> runPart(Body part) {
        try {
            Body body = watches.isEmpty() ? part : watched(part);
            String transaction = called.wovenTransaction();
            return toStage(transaction == null ? body.run() : CancellationVeto.sealingAt(transaction, body));
        } catch (Throwable failure) {
            throw FiberCall.<RuntimeException>rethrow(failure);
        }
    }

    private Body watched(Body part) {
        Body body = part;
        for (Watch watch : watches.reversed()) {
            Body inner = body;
            body = () -> watch.around(inner);
        }
        return body;
    }

    @SuppressWarnings("unchecked") // The stage is only read, and the caller knows its type.
    private @Nullable CompletionStage<Object> toStage(@Nullable Object returned) {
        if (returned == null || isVoid()) {
            return null;
        }
        return ended != null && !(returned instanceof CompletionStage<?>)
                ? PlainFutures.toStage((Future<?>) returned, ended)
                : (CompletionStage<Object>) returned;
    }

    private void ended(@Nullable Throwable failure) {
        if (ended != null) {
            ended.complete(true);
        }
        if (failure != null && unwatched) {
            report(failure);
        }
        endWatches(failure);
    }

    private void report(Throwable failure) {
        if (accountedFor) {
            return;
        }
        accountedFor = true;
        try {
            called.exceptionHandler().handleUncaughtException(failure, method(), invocation.getArguments());
        } catch (Throwable second) {
            log.error(
                    "@FiberAsync call of " + method() + " failed, and its exception handler threw " + second, failure);
        }
    }

    private void endWatches(@Nullable Throwable failure) {
        for (Watch watch : watches.reversed()) {
            try {
                watch.ended(failure);
            } catch (RuntimeException e) {
                log.error("An observer failed at the end of a call of " + method(), e);
            }
        }
    }

    boolean isVoid() {
        return called.isVoid();
    }

    private Method method() {
        return called.method();
    }

    @SuppressWarnings("unchecked") // A method may throw any Throwable, and its future must fail with that very one.
    private static <T extends Throwable> RuntimeException rethrow(Throwable failure) throws T {
        throw (T) failure;
    }
}
