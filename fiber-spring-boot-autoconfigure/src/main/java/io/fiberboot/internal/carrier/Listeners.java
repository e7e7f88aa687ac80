package io.fiberboot.internal.carrier;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberListener;
import io.fiberboot.internal.concurrent.Log;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The listeners of one manager. */
final class Listeners {
    private final List<FiberListener> listeners = new CopyOnWriteArrayList<>();

    void add(FiberListener listener) {
        listeners.add(requireNonNull(listener, "listener"));
    }

    void remove(FiberListener listener) {
        listeners.remove(listener);
    }

    void started(Fiber<?> fiber) {
        if (!listeners.isEmpty()) {
            tell(listener -> listener.started(fiber));
        }
    }

    void ended(Fiber<?> fiber, @Nullable Throwable failure, boolean cancelled) {
        try {
            if (!listeners.isEmpty()) {
                tell(listener -> listener.ended(fiber, failure, cancelled));
            }
        } catch (OutOfMemoryError full) {
            Log.failed("Telling the listeners", full);
        }
    }

    void tell(Consumer<FiberListener> event) {
        for (FiberListener listener : listeners) {
            Log.guard("A FiberListener", event, listener);
        }
    }
}
