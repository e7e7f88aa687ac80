package io.fiberboot.fiber;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** The listeners of one manager. */
final class Listeners {
    private final List<FiberListener> listeners = new CopyOnWriteArrayList<>();

    void add(FiberListener listener) {
        listeners.add(requireNonNull(listener, "listener"));
    }

    void remove(FiberListener listener) {
        listeners.remove(listener);
    }

    boolean any() {
        return !listeners.isEmpty();
    }

    void tell(Consumer<FiberListener> event) {
        for (FiberListener listener : listeners) {
            Log.guard("A FiberListener", () -> event.accept(listener));
        }
    }
}
