package io.fiberboot.fiber;

import java.util.concurrent.atomic.AtomicReference;

/** Whether a carrier has a thread, and whether that thread should leave when it next runs out of work. */
final class Tenure {
    private enum State {
        VACANT,
        STAFFED,
        RETIRING
    }

    private final AtomicReference<State> state = new AtomicReference<>(State.VACANT);

    /** Calls off a retirement. Returns true if there is no thread, and the caller must start one. */
    boolean staff() {
        return state.getAndSet(State.STAFFED) == State.VACANT;
    }

    /** Returns true if there is a thread, which the caller must wake. */
    boolean requestRetirement() {
        return state.compareAndSet(State.STAFFED, State.RETIRING);
    }

    boolean isRetiring() {
        return state.get() == State.RETIRING;
    }

    /** Returns true if the calling thread must leave. */
    boolean retire() {
        return state.compareAndSet(State.RETIRING, State.VACANT);
    }
}
