package io.fiberboot.observe;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.fiber.FiberTimings;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/**
 * A fiber as the endpoint shows it. The times are those of {@link FiberTimings}, and null for a fiber that was spawned
 * before monitoring began. The stack is null unless it was asked for.
 *
 * @hidden
 */
public record FiberDescriptor(
        long id,
        String name,
        String scheduler,
        @Nullable String group,
        FiberState state,
        int priority,
        @Nullable Double ageMillis,
        @Nullable Double admissionWaitMillis,
        @Nullable Double readyWaitMillis,
        @Nullable List<String> stack)
        implements OperationResponseBody {

    static FiberDescriptor of(String scheduler, Fiber<?> fiber, boolean withStack) {
        Optional<FiberTimings> timings = fiber.timings();
        return new FiberDescriptor(
                fiber.id(),
                fiber.name(),
                scheduler,
                fiber.group(),
                Vocabulary.shown(fiber.fiberState()),
                fiber.properties().getPriority(),
                millis(timings, FiberTimings::age),
                millis(timings, FiberTimings::admissionWait),
                millis(timings, FiberTimings::readyWait),
                withStack ? fiber.stackTrace().stream().map(String::valueOf).toList() : null);
    }

    private static @Nullable Double millis(Optional<FiberTimings> timings, Function<FiberTimings, Duration> part) {
        return timings.map(part).map(Vocabulary::millis).orElse(null);
    }
}
