package io.fiberboot.web;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.internal.concurrent.Alarm;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lends a server's task the highest priority until it is known what the task is. Its own priority is 0, so nothing that
 * it starts inherits the loan.
 */
final class HeadStart implements IntSupplier {
    private static final ScopedValue<HeadStart> CURRENT = ScopedValue.newInstance();

    private volatile boolean ended;

    // Used by the task's own fiber alone.
    private boolean reachedRequest;
    private @Nullable Alarm limit;

    /** Runs the task, whose head start the alarm ends unless a request comes first. */
    void run(Runnable task, Alarm limit) {
        this.limit = limit;
        ScopedValue.where(CURRENT, this).run(task);
    }

    /** Ends the calling fiber's head start, if it has one. The caller then gives it its priority. */
    static void reachedRequest() {
        if (CURRENT.isBound()) {
            HeadStart own = CURRENT.get();
            if (!own.ended) {
                own.reachedRequest = true;
                own.ended = true;
                requireNonNull(own.limit).cancel();
            }
        }
    }

    /** Tells whether it was used to get a request classified, and not for other work. */
    boolean wasForRequest() {
        return reachedRequest;
    }

    void end(FiberProperties properties) {
        if (!ended) {
            ended = true;
            properties.notifyInheritanceChanged();
        }
    }

    @Override
    public int getAsInt() {
        return ended ? Integer.MIN_VALUE : Integer.MAX_VALUE;
    }
}
