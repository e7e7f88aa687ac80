package io.fiberboot.internal.carrier;

import java.util.concurrent.atomic.AtomicReference;

/** Whether a carrier has a thread, and whether that thread should leave when it next runs out of work. */
final class CarrierThreadState {
    private enum State {
        ABSENT,
        RUNNING,
        RETIRING
    }

    private final AtomicReference<State> state = new AtomicReference<>(State.ABSENT);

    /** Calls off a retirement. Returns true if there is no thread, and the caller must start one. */
    boolean demandThread() {
        return state.getAndSet(State.RUNNING) == State.ABSENT;
    }

    /** Returns true if there is a thread, which the caller must wake. */
    boolean requestRetirement() {
        return state.compareAndSet(State.RUNNING, State.RETIRING);
    }

    boolean isRetiring() {
        return state.get() == State.RETIRING;
    }

    /** Returns true if the calling thread must leave. */
    boolean retire() {
        return state.compareAndSet(State.RETIRING, State.ABSENT);
    }

    /** Takes back a {@link #demandThread} that returned true. */
    void startFailed() {
        state.set(State.ABSENT);
    }
}
