package io.fiberboot.internal.concurrent;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** For work that has to outlast a full heap. */
public final class Memory {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private Memory() {}

    /** Waits for a moment after an {@link OutOfMemoryError}, for a caller that must try again. */
    public static void awaitSome() {
        if (!Thread.currentThread().isVirtual()) {
            LockSupport.parkNanos(PAUSE_NANOS);
            return;
        }
        // The JDK sets a virtual thread's timer after the switch, and loses the thread if there is no memory for that.
        for (long end = Deadlines.after(PAUSE_NANOS); !Deadlines.hasPassed(end); ) {
            Thread.onSpinWait();
        }
        Parker.tryYield();
    }

    /** Returns an action that repeats the given one until it gets through with the memory that there is. */
    public static Runnable persistent(Runnable repeatable) {
        return new Runnable() {
            @Override
            public void run() {
                while (true) {
                    try {
                        repeatable.run();
                        return;
                    } catch (OutOfMemoryError | InternalError failure) {
                        // The JDK wraps the error if it comes while a lambda is linked.
                        if (failure instanceof InternalError && !(failure.getCause() instanceof OutOfMemoryError)) {
                            throw failure;
                        }
                        awaitSome();
                    }
                }
            }
        };
    }
}
