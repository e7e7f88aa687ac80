package io.fiberboot.fiber;

import java.util.concurrent.RejectedExecutionException;

/** Says that a fiber was refused, and so never started. */
public final class FiberRejectedException extends RejectedExecutionException {
    private static final long serialVersionUID = 1L;

    /** Why a fiber was refused. */
    public enum Reason {
        /** The manager holds as many fibers as it may. Thrown at the caller. */
        CAPACITY,
        /** The group's queue is full. Thrown at the caller. */
        QUEUE_FULL,
        /** The fiber waited for admission longer than its group allows. Fails the future. */
        WAIT_EXPIRED,
        /** Every permit of the group is held by a fiber that waits for one. Fails the future. */
        DEADLOCK,
        /** The manager is shutting down. Thrown at the caller. */
        SHUTDOWN,
        /** The manager's algorithm has failed. Thrown at the caller. */
        ALGORITHM_FAILED,
        /** The client of a web request has left. Thrown where the request waits. */
        ABANDONED,
        /** The timeout of a web request, or its caller's deadline, has passed. Thrown where the request waits. */
        TIMED_OUT
    }

    private final Reason reason;

    public FiberRejectedException(Reason reason, String message) {
        super(message);
        this.reason = reason;
    }

    /** Returns why the fiber was refused. */
    public Reason reason() {
        return reason;
    }
}
