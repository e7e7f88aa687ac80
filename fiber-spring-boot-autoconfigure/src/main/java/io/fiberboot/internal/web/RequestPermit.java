package io.fiberboot.internal.web;

import io.fiberboot.internal.gate.Permit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A request's permit of a group. It returns once the request has ended and no thread works on it any more, as a
 * {@code Callable} may run on long after its request has timed out or its client has left.
 */
final class RequestPermit {
    private final Permit permit;
    private final AtomicBoolean hasEnded = new AtomicBoolean();

    /** The threads that have entered, and one more until the request ends. */
    private final AtomicInteger users = new AtomicInteger(2);

    /** Takes a permit that the calling thread has just been granted. That thread counts as having entered. */
    RequestPermit(Permit permit) {
        this.permit = permit;
    }

    /** Has the calling thread act under the permit. Returns false if that has been returned. */
    boolean tryEnterThread() {
        if (users.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
            return false;
        }
        permit.enterThread();
        return true;
    }

    void leaveThread() {
        permit.leaveThread();
        dropUser();
    }

    /** Any thread may call this, any number of times. */
    void endRequest() {
        if (hasEnded.compareAndSet(false, true)) {
            dropUser();
        }
    }

    private void dropUser() {
        if (users.decrementAndGet() == 0) {
            permit.release();
        }
    }
}
