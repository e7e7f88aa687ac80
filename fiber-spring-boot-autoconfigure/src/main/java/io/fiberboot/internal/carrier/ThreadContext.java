package io.fiberboot.internal.carrier;

import io.fiberboot.fiber.ContextType;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.task.RuntimeContext;
import java.util.concurrent.locks.LockSupport;

/** The main context of a thread that is neither a fiber nor a carrier. It waits by parking. */
final class ThreadContext extends RuntimeContext {
    private static final ThreadLocal<ThreadContext> CURRENT = new ThreadLocal<>();

    private final Thread thread = Thread.currentThread();

    private ThreadContext() {
        super(CallAttributes.DEFAULT);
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
    public void park(Object blocker, long deadline) {
        Deadlines.park(blocker, deadline);
    }

    @Override
    public void unpark() {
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
