package io.fiberboot.internal.support;

import io.fiberboot.internal.concurrent.Tenant;
import java.text.Normalizer;
import java.time.Duration;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import org.springframework.boot.convert.DurationStyle;

/** How names and durations are read. Settings and annotations share it; applications have no need of it. */
public final class Spelling {
    /** A name may be a client's text, and the time to normalise one grows with the square of its length. */
    private static final int LONGEST_NAME = Tenant.LONGEST_NAME;

    private static final int LONGEST_QUOTE = 64;

    /** The sentence that tells the limit. */
    public static final String LENGTH_RULE = "Use at most " + LONGEST_NAME + " characters.";

    private Spelling() {}

    public static boolean isTooLong(CharSequence name) {
        return name.length() > LONGEST_NAME;
    }

    /** Returns a name as it may stand in a message: in quotes, shortened and escaped. */
    public static String quote(String name) {
        return "'" + excerpt(name, LONGEST_QUOTE).replace("'", "\\'") + "'";
    }

    /** Returns the start of a text, with an escape for whatever could break a line of a log or change how it is shown. */
    public static String excerpt(String text, int length) {
        StringBuilder shown = new StringBuilder();
        for (char character : text.substring(0, Math.min(length, text.length())).toCharArray()) {
            if (character == '\\') {
                shown.append("\\\\");
            } else if ((character >= ' ' && character <= '~') || Character.isLetterOrDigit(character)) {
                shown.append(character);
            } else {
                shown.append("\\u").append(HexFormat.of().toHexDigits(character));
            }
        }
        return text.length() > length ? shown + "..." : shown.toString();
    }

    /** Returns what all spellings of a name have in common: its letters and digits, in lower case. */
    public static String uniform(String name) {
        StringBuilder kept = new StringBuilder(name.length());
        Normalizer.normalize(name, Normalizer.Form.NFC)
                .codePoints()
                .filter(Spelling::isSignificant)
                .forEach(kept::appendCodePoint);
        return kept.toString().toLowerCase(Locale.ROOT);
    }

    /** In many scripts a vowel is a mark on a letter. */
    private static boolean isSignificant(int character) {
        int type = Character.getType(character);
        return Character.isLetterOrDigit(character)
                || type == Character.NON_SPACING_MARK
                || type == Character.COMBINING_SPACING_MARK;
    }

    /** Returns the choice that the name is a spelling of. An exact match comes first. */
    public static Optional<String> find(String name, Collection<String> choices) {
        if (isTooLong(name)) {
            return Optional.empty();
        }
        if (choices.contains(name)) {
            return Optional.of(name);
        }
        String wanted = uniform(name);
        return choices.stream().filter(choice -> uniform(choice).equals(wanted)).findFirst();
    }

    /**
     * Returns the duration, or nothing if the text is none. A bare number other than 0 is none: Spring would take
     * milliseconds where people mostly mean seconds.
     */
    public static Optional<Duration> duration(String text) {
        String compact = text.strip().replaceFirst("(?<=\\d)\\s+(?=\\p{Alpha})", "");
        if (compact.matches("[+-]?\\d+") && !compact.equals("0")) {
            return Optional.empty();
        }
        try {
            return Optional.of(DurationStyle.detectAndParse(compact));
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }
}
