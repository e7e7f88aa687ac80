package io.fiberboot.internal.carrier;

import io.fiberboot.fiber.ContextType;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.task.RuntimeContext;

/** A carrier's loop, as the algorithm that it calls sees it. */
final class DispatcherContext extends RuntimeContext {
    private final Carrier carrier;

    DispatcherContext(Carrier carrier) {
        super(CallAttributes.DEFAULT);
        this.carrier = carrier;
        initProperties(new FiberProperties(this));
    }

    @Override
    public void attach(FiberContext fiber) {
        if (!(fiber instanceof ScheduledContext schedulable)) {
            throw new IllegalStateException(
                    fiber + " cannot be attached: it is " + (fiber.isTerminated() ? "ended" : "pinned"));
        }
        schedulable.attachTo(carrier);
    }

    @Override
    public void park(Object blocker, long deadline) {
        throw illegalState("cannot wait: an algorithm waits only in suspendUntil");
    }

    @Override
    public void unpark() {}

    @Override
    public boolean is(ContextType type) {
        return type == ContextType.DISPATCHER || type == ContextType.PINNED;
    }

    @Override
    public String toString() {
        return "The dispatcher of " + carrier.name;
    }
}
