package io.fiberboot.sample.orders;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberTimings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** An export as clients see it, read from its fiber. The result is null until it is done. */
record ExportStatus(
        long id,
        State state,
        int priority,
        long ageMillis,
        @Nullable Export result) {
    enum State {
        /** It waits for a processor or a connection, or is at work. */
        IN_FLIGHT,
        DONE,
        FAILED,
        CANCELLED
    }

    static ExportStatus of(Fiber<Export> fiber) {
        State state = switch (fiber.state()) {
            case RUNNING -> State.IN_FLIGHT;
            case SUCCESS -> State.DONE;
            case FAILED -> State.FAILED;
            case CANCELLED -> State.CANCELLED;
        };
        return new ExportStatus(
                fiber.id(),
                state,
                fiber.properties().getPriority(),
                fiber.timings().map(FiberTimings::age).map(Duration::toMillis).orElse(0L),
                state == State.DONE ? fiber.resultNow() : null);
    }
}
