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

    /** Runs an action on a virtual thread of its own, so that it may block. If memory is short, this waits for some. */
    public static void runCallback(@Nullable ClassLoader classLoader, Runnable action) {
        while (true) {
            try {
                VirtualThreads.create(new CallbackExecutor(), "fiber-callback", classLoader, action)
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

    /** The executor of one callback. A virtual thread that the callback creates inherits that, and is sent away. */
    private static final class CallbackExecutor implements Executor {
        private @Nullable Runnable own;

        @Override
        public void execute(Runnable continuation) {
            if (own == null) {
                own = continuation;
            }
            (continuation == own ? CALLBACKS : UNMANAGED).execute(continuation);
        }
    }
}
