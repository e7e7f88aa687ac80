package io.fiberboot.autoconfigure;

import io.fiberboot.fiber.ThreadPriority;
import io.fiberboot.internal.support.Spelling;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/**
 * What a setting may hold. These are stricter than Spring's conversions, which cut 2.5 down to 2 and take 30 for
 * milliseconds.
 *
 * @param choices the valid values, in words that can follow "Use"
 * @param parser gives nothing for text that is not valid
 */
record ValueType(String choices, Function<String, Optional<?>> parser) {
    static final ValueType TEXT = new ValueType("a name", Optional::of);
    static final ValueType SWITCH = new ValueType("true or false", text -> switch (text.toLowerCase(Locale.ROOT)) {
        case "true", "on", "yes", "1" -> Optional.of(true);
        case "false", "off", "no", "0" -> Optional.of(false);
        default -> Optional.empty();
    });
    static final ValueType NUMBER = new ValueType("a whole number", ValueType::wholeNumber);
    static final ValueType DURATION = new ValueType(
            "a duration with its unit, such as 500ms, 30s or 2m",
            text -> Spelling.duration(text).filter(duration -> !duration.isNegative()));
    static final ValueType POSITIVE_DURATION = new ValueType(
            "a positive duration with its unit, such as 500ms, 30s or 2m",
            text -> Spelling.duration(text).filter(Duration::isPositive));
    static final ValueType THREAD_PRIORITY = new ValueType(
            "one of: low, normal, high",
            text -> Arrays.stream(ThreadPriority.values())
                    .filter(priority -> priority.name().equalsIgnoreCase(text))
                    .findFirst());

    static ValueType atLeast(int minimum) {
        return new ValueType(
                "a whole number, " + minimum + " or more",
                text -> wholeNumber(text).filter(number -> number >= minimum));
    }

    /** Takes {@code 100_000} from any source, as YAML does, but no point: YAML reads {@code 100.000} as a hundred. */
    private static Optional<Integer> wholeNumber(String text) {
        try {
            return Optional.of(Integer.valueOf(text.replace("_", "")));
        } catch (NumberFormatException _) {
            return Optional.empty();
        }
    }
}
