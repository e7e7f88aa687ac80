package io.fiberboot.internal.gate;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.ThisFiber.Action;
import io.fiberboot.internal.concurrent.Deadlines;
import org.jspecify.annotations.Nullable;

/** Hears of the waits of a thread that handles a request, so that it can end one that nobody has a use for any more. */
public abstract class RequestWaits {
    private static final ThreadLocal<@Nullable RequestWaits> CURRENT = new ThreadLocal<>();

    /** What a request waits for. */
    public enum Resource {
        CARRIER,
        PERMIT,
        CONNECTION
    }

    protected RequestWaits() {}

    /**
     * Waits with a ticket. Its caller must release it if this throws, as it may have been granted.
     *
     * @throws FiberRejectedException if the caller is a request that is not to go on
     */
    public static <T extends Ticket, E extends Throwable> void await(
            Resource resource, Gate<T> gate, T ticket, Action<E> wait) throws E {
        RequestWaits request = CURRENT.get();
        if (request == null) {
            wait.run();
        } else {
            request.await(resource, () -> gate.refuse(ticket), wait);
        }
    }

    /** Runs a wait, which {@code wake} cuts short from another thread without blocking. */
    public abstract <E extends Throwable> void await(Resource resource, Runnable wake, Action<E> wait) throws E;

    /** Returns how long the calling thread may wait for a connection in a pool itself, where nothing can wake it. */
    public static long connectionDeadline() {
        RequestWaits request = CURRENT.get();
        return request == null ? Deadlines.NONE : request.deadlineOfConnection();
    }

    protected abstract long deadlineOfConnection();

    /** Returns what to throw when the calling thread has waited until its {@link #connectionDeadline}. */
    public static FiberRejectedException noConnectionInTime() {
        return requireNonNull(CURRENT.get()).connectionCameTooLate();
    }

    protected abstract FiberRejectedException connectionCameTooLate();

    /** Says that the calling thread has been given a database connection. */
    public static void connectionTaken() {
        RequestWaits request = CURRENT.get();
        if (request != null) {
            request.workBegan();
        }
    }

    /** Hears that the request may have done something that lasts, so that its later waits must run their course. */
    public abstract void workBegan();

    /** Has this hear of the calling thread's waits, until {@link #detach}. */
    protected final void attach() {
        CURRENT.set(this);
    }

    protected static void detach() {
        CURRENT.remove();
    }
}
