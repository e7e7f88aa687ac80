package io.fiberboot.testing;

import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThisFiber;

/** A fiber that keeps its carrier until it is opened, so that a test can queue others behind it. */
public final class Gate implements AutoCloseable {
    private volatile boolean entered;
    private volatile boolean open;

    private Gate() {}

    public static Gate hold(FiberManager manager) {
        return hold(manager.fiber());
    }

    public static Gate hold(FiberBuilder fiber) {
        Gate gate = new Gate();
        fiber.spawn(() -> {
            gate.entered = true;
            while (!gate.open && !ThisFiber.isCancelled()) {
                Thread.onSpinWait();
            }
        });
        Managers.eventually().until(() -> gate.entered);
        return gate;
    }

    @Override
    public void close() {
        open = true;
    }
}
