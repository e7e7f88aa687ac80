package io.fiberboot.benchmarks;

import java.util.Locale;

/** The headings that several tables use, and the spelling of names. */
final class Names {
    static final String JDK = "Virtual threads";

    private Names() {}

    static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
