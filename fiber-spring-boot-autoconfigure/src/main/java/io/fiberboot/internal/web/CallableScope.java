package io.fiberboot.internal.web;

import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.task.AttributeScope;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;

/** Gives a request's priority and permit to the thread that runs its {@code Callable} or streams its body. */
final class CallableScope implements CallableProcessingInterceptor {
    private final Exchange exchange;
    private @Nullable AttributeScope saved;
    private @Nullable RequestPermit permit;

    CallableScope(Exchange exchange) {
        this.exchange = exchange;
    }

    /** Does the same for a task of the server's, which has nobody to answer for it and so is not cancelled. */
    Runnable around(Runnable task) {
        return () -> {
            try {
                enter();
                task.run();
            } finally {
                leave();
            }
        };
    }

    @Override
    public <T> void preProcess(NativeWebRequest request, Callable<T> task) {
        try {
            enter();
            exchange.watch.enterCallable();
        } catch (RuntimeException | Error refused) {
            postProcess(request, task, null); // Spring calls it only if this method has returned.
            throw refused;
        }
    }

    @Override
    public <T> void postProcess(NativeWebRequest request, Callable<T> task, @Nullable Object result) {
        exchange.watch.leaveWork();
        leave();
    }

    private void enter() {
        saved = Caller.saveIfPlainThread();
        permit = exchange.beginCallable();
    }

    private void leave() {
        if (permit != null) {
            permit.leaveThread();
        }
        if (saved != null) {
            saved.close();
        }
    }
}
