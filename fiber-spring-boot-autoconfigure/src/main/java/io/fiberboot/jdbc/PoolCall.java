package io.fiberboot.jdbc;

import io.fiberboot.fiber.ThisFiber.Computation;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A data source's {@code getConnection}. Only an interrupt ends its wait for a free connection, but it also opens and
 * validates connections. So the interrupt is sent while the thread is parked on a lock or a queue, and not during I/O.
 */
final class PoolCall extends Stoppable {
    private final Thread caller = Thread.currentThread();

    private PoolCall() {}

    /** Makes the call, unless the fiber has been cancelled. */
    static <T extends @Nullable Object, E extends Throwable> T make(Computation<T, E> work) throws E {
        PoolCall call = new PoolCall();
        call.beginUnlessCancelled();
        return call.endAfter(work);
    }

    @Override
    void ask(boolean again) {
        if (LockSupport.getBlocker(caller) != null) {
            caller.interrupt();
        }
    }

    @Override
    void force() {
        caller.interrupt();
    }

    @Override
    void afterStop(@Nullable Throwable failure) {
        Thread.interrupted(); // The cancellation's own interrupt follows.
    }
}
