package io.fiberboot.sample.orders;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberState;
import org.jspecify.annotations.Nullable;

/** An export as clients see it, read from its fiber. The result is null until it is done. */
record ExportStatus(
        long id,
        State state,
        int priority,
        long waitedMillis,
        @Nullable Export result) {
    enum State {
        WAITING,
        RUNNING,
        DONE,
        FAILED,
        CANCELLED
    }

    static ExportStatus of(Fiber<Export> fiber) {
        State state = switch (fiber.state()) {
            case RUNNING -> fiber.fiberState() == FiberState.ADMITTING ? State.WAITING : State.RUNNING;
            case SUCCESS -> State.DONE;
            case FAILED -> State.FAILED;
            case CANCELLED -> State.CANCELLED;
        };
        return new ExportStatus(
                fiber.id(),
                state,
                fiber.properties().getPriority(),
                fiber.timings()
                        .map(timings -> timings.admissionWait().toMillis())
                        .orElse(0L),
                state == State.DONE ? fiber.resultNow() : null);
    }
}
