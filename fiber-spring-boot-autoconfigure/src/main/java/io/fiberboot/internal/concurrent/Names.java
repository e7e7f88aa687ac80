package io.fiberboot.internal.concurrent;

import java.text.Normalizer;
import java.util.Locale;

/** Compares names as people type them, in a file or in an environment variable. */
public final class Names {
    private Names() {}

    /** Returns what all spellings of a name have in common: its letters and digits, in lower case. */
    public static String uniform(String name) {
        StringBuilder kept = new StringBuilder(name.length());
        Normalizer.normalize(name, Normalizer.Form.NFC)
                .codePoints()
                .filter(Names::isSignificant)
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
}
