package io.fiberboot.observe;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.fiber.FiberListener;
import io.fiberboot.fiber.FiberManager;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/**
 * Listeners on some schedulers, which hear them until this is closed.
 *
 * @hidden
 */
public final class FiberMonitoring implements AutoCloseable {
    private final List<Runnable> removals = new ArrayList<>();

    FiberMonitoring() {}

    /** Gives each scheduler the listener that is made from its name and its manager. */
    FiberMonitoring listen(FiberSchedulers schedulers, BiFunction<String, FiberManager, FiberListener> listeners) {
        schedulers.managers().forEach((name, manager) -> {
            FiberListener listener = listeners.apply(name, manager);
            manager.addListener(listener);
            removals.add(() -> manager.removeListener(listener));
        });
        return this;
    }

    /** Removes the listeners. Meters stay in their registry, which may have yet to publish their last values. */
    @Override
    public void close() {
        removals.forEach(Runnable::run);
    }
}
