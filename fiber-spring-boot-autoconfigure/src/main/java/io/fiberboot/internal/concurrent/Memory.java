package io.fiberboot.internal.concurrent;

import java.util.concurrent.locks.LockSupport;

/** For work that has to outlast a full heap. */
public final class Memory {
    private Memory() {}

    /** Waits for a moment after an {@link OutOfMemoryError}, for a caller that must try again. */
    public static void awaitSome() {
        try {
            LockSupport.parkNanos(5_000_000);
        } catch (OutOfMemoryError stillFull) {
            // The collection that failed has taken a moment too.
        }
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
                    } catch (OutOfMemoryError full) {
                        awaitSome();
                    }
                }
            }
        };
    }
}
