package io.fiberboot.benchmarks;

import io.fiberboot.benchmarks.service.AdaptiveLimit;
import java.util.Locale;

/** The headings that several tables use, and the spelling of names. */
final class Names {
    static final String JDK = "Virtual threads";
    static final String TOMCAT = "Tomcat's threads";
    static final String LIMITER = "Netflix's limiter";
    static final String SMALL_LIMITER = LIMITER + ", minimum " + AdaptiveLimit.SMALL_MINIMUM;

    private Names() {}

    static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
