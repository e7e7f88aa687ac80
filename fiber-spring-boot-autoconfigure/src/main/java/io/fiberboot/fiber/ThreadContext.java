package io.fiberboot.fiber;

import io.fiberboot.internal.concurrent.Deadlines;
import java.util.concurrent.locks.LockSupport;

/** The main context of a thread that is neither a fiber nor a carrier. It waits by parking. */
final class ThreadContext extends FiberContext {
    private static final ThreadLocal<ThreadContext> CURRENT = new ThreadLocal<>();

    private final Thread thread = Thread.currentThread();

    private ThreadContext() {
        initProperties(new FiberProperties(this));
    }

    static ThreadContext current() {
        if (!exists()) {
            CURRENT.set(new ThreadContext());
        }
        return CURRENT.get();
    }

    static boolean exists() {
        return CURRENT.get() != null;
    }

    @Override
    void park(Object blocker, long deadline) {
        Deadlines.park(blocker, deadline);
    }

    @Override
    void unpark() {
        LockSupport.unpark(thread);
    }

    @Override
    public boolean is(ContextType type) {
        return type == ContextType.MAIN || type == ContextType.PINNED;
    }

    @Override
    public String toString() {
        return "The main context of " + thread.getName();
    }
}
