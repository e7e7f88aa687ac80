package io.fiberboot.internal.carrier;

import io.fiberboot.fiber.ContextType;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Handles;
import io.fiberboot.internal.platform.OsThread;
import io.fiberboot.internal.platform.WakeCause;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/** The main context of a thread that has made itself a carrier. To wait, it runs the carrier's loop. */
final class HostContext extends ScheduledContext {
    private static final VarHandle PERMIT = Handles.find(MethodHandles.lookup(), "permit", boolean.class);

    final CarrierLoop loop;

    @SuppressWarnings("UnusedVariable") // Used through PERMIT.
    private volatile boolean permit;

    HostContext(Carrier carrier) {
        super(carrier, true, CallAttributes.DEFAULT);
        loop = new CarrierLoop(carrier, new OsThread());
        setState(RUNNING);
    }

    @Override
    void block(Object blocker) {
        if (takePermit() || Thread.currentThread().isInterrupted()) {
            return;
        }
        // An unpark stores the permit, then reads the state; this stores the state, then reads the permit.
        setState(BLOCKED);
        if (takePermit()) {
            wake(WakeCause.OTHER);
        }
        loop.runUntilPicked(this, false);
        takePermit();
    }

    @Override
    public void unpark() {
        permit = true;
        wake(WakeCause.OTHER);
        if (carriers().isAbandoned()) {
            LockSupport.unpark(loop.thread);
        }
    }

    @Override
    public void yieldNow() {
        if (isScheduled()) {
            wakeCause = WakeCause.YIELD;
            loop.runUntilPicked(this, true);
        }
    }

    void dispatch(VirtualThreadContext child) {
        loop.requeueFirst = true;
        loop.dispatched = child;
        loop.runUntilPicked(this, true);
    }

    private boolean takePermit() {
        return (boolean) PERMIT.getAndSet(this, false);
    }

    @Override
    public boolean is(ContextType type) {
        return type == ContextType.MAIN || type == ContextType.PINNED;
    }

    @Override
    public String toString() {
        return "The main context of " + loop.thread.getName();
    }
}
