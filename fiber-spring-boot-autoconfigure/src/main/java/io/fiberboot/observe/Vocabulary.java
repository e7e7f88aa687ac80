package io.fiberboot.observe;

import static java.util.Objects.requireNonNullElse;

import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberState;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The terms that meters, observations, events and the endpoint have in common. */
final class Vocabulary {
    static final String NO_GROUP = "none";

    private Vocabulary() {}

    static String group(@Nullable String name) {
        return requireNonNullElse(name, NO_GROUP);
    }

    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    /** To an operator, a fiber in the inbox is ready: it waits for a carrier and nothing else. */
    static FiberState shown(FiberState state) {
        return state == FiberState.INBOX ? FiberState.READY : state;
    }

    /** Rounds down to the microsecond. */
    static double millis(Duration duration) {
        return TimeUnit.MICROSECONDS.convert(duration) / 1000.0;
    }

    /** Returns the rejection that ended a fiber, if any. One that its body threw is about some other fiber. */
    static @Nullable FiberRejectedException ownRejection(@Nullable Throwable failure, boolean fromOutside) {
        return fromOutside && failure instanceof FiberRejectedException rejection ? rejection : null;
    }
}
