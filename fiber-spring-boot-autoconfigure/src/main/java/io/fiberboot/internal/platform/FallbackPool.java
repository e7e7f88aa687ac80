package io.fiberboot.internal.platform;

import io.fiberboot.internal.concurrent.Memory;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Runs the virtual threads that no carrier may or can. It outlives every manager, and holds no thread while idle. */
public final class FallbackPool {
    private static final GrowingPool UNMANAGED = new GrowingPool("fiber-fallback-");

    /** Apart, so that virtual threads which compute cannot delay a timeout. */
    private static final GrowingPool CALLBACKS = new GrowingPool("fiber-callback-");

    private FallbackPool() {}

    /**
     * Runs an action on a virtual thread of its own, so that it may block. If memory is short, this waits for some, and
     * the action begins only when there is room for it to finish.
     */
    public static void runCallback(@Nullable ClassLoader classLoader, Runnable action) {
        while (true) {
            try {
                Callback callback = new Callback(action);
                VirtualThreads.create(callback, "fiber-callback", classLoader, callback)
                        .start();
                return;
            } catch (OutOfMemoryError full) {
                Memory.awaitSome();
            }
        }
    }

    /** Continues a virtual thread that was created inside a fiber, or a fiber that has left its carriers. */
    public static void runUnmanaged(Runnable continuation) {
        UNMANAGED.execute(continuation);
    }

    /** Tries again to start the threads that could not be. Returns true if there were any. */
    @SuppressWarnings("ShortCircuitBoolean") // Both pools try.
    public static boolean retry() {
        return CALLBACKS.retry() | UNMANAGED.retry();
    }

    /** One callback and its executor. A virtual thread that the callback creates inherits that, and is sent away. */
    private static final class Callback implements Runnable, Executor {
        private final Runnable action;
        private @Nullable Runnable own;

        Callback(Runnable action) {
            this.action = action;
        }

        @Override
        public void run() {
            Memory.awaitRoom();
            action.run();
        }

        @Override
        public void execute(Runnable continuation) {
            if (own == null) {
                own = continuation;
            }
            (continuation == own ? CALLBACKS : UNMANAGED).execute(continuation);
        }
    }
}
