package io.fiberboot.internal.support;

import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Reads a priority that is written as a number or as one of the names under {@code fiber.priorities}. */
public record Priorities(Map<String, Integer> named) {
    private static final Pattern NUMBER = Pattern.compile("[+-]?\\d{1,9}");

    public Optional<Integer> find(String text) {
        if (Spelling.isTooLong(text)) {
            return Optional.empty();
        }
        Integer exact = named.get(text);
        if (exact != null) {
            return Optional.of(exact);
        }
        if (NUMBER.matcher(text).matches()) {
            return Optional.of(Integer.valueOf(text));
        }
        return Spelling.find(text, named.keySet()).map(named::get);
    }

    /** Returns the sentence that tells what may be written. */
    public String choices() {
        return "Use a number, or a name from fiber.priorities: "
                + (named.isEmpty() ? "there are none" : String.join(", ", new TreeSet<>(named.keySet()))) + ".";
    }
}
