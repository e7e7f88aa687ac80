package io.fiberboot.fiber;

/** A carrier's loop, as the algorithm that it calls sees it. */
final class DispatcherContext extends FiberContext {
    private final Carrier carrier;

    DispatcherContext(Carrier carrier) {
        this.carrier = carrier;
        initProperties(new FiberProperties(this));
    }

    @Override
    public void attach(FiberContext fiber) {
        if (!(fiber instanceof Schedulable schedulable)) {
            throw fiber.illegalState("cannot be attached: it is " + (fiber.isTerminated() ? "ended" : "pinned"));
        }
        schedulable.attachTo(carrier);
    }

    @Override
    void park(Object blocker, long deadline) {
        throw illegalState("cannot wait: an algorithm waits only in suspendUntil");
    }

    @Override
    void unpark() {}

    @Override
    public boolean is(ContextType type) {
        return type == ContextType.DISPATCHER || type == ContextType.PINNED;
    }

    @Override
    public String toString() {
        return "The dispatcher of " + carrier.name;
    }
}
