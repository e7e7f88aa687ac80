package io.fiberboot.fiber;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/** The main context of a thread that has made itself a carrier. To wait, it runs the carrier's loop. */
final class HostContext extends Schedulable {
    private static final VarHandle PERMIT = Handles.find(MethodHandles.lookup(), "permit", boolean.class);

    final Runner runner;

    @SuppressWarnings("UnusedVariable") // Used through PERMIT.
    private volatile boolean permit;

    HostContext(Carrier carrier) {
        super(carrier, true);
        runner = new Runner(carrier, Thread.currentThread());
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
        runner.runUntilPicked(this, false);
        takePermit();
    }

    @Override
    void unpark() {
        permit = true;
        wake(WakeCause.OTHER);
        if (crew().isDisbanded()) {
            LockSupport.unpark(runner.thread);
        }
    }

    @Override
    void yieldNow() {
        if (isScheduled()) {
            runner.runUntilPicked(this, true);
        }
    }

    void dispatch(Worker child) {
        runner.requeueFirst = true;
        runner.dispatched = child;
        runner.runUntilPicked(this, true);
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
        return "The main context of " + runner.thread.getName();
    }
}
