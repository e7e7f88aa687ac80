package io.fiberboot.internal.support;

import java.util.Objects;
import java.util.stream.Stream;

/** Looks behind the exceptions in which frameworks wrap a failure. */
public final class Causes {
    /** Causes may form a cycle. */
    private static final int MOST = 20;

    private Causes() {}

    /** Returns those of the failure and its causes that are of the type, the outermost first. */
    public static <T> Stream<T> of(Throwable failure, Class<T> type) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MOST)
                .filter(type::isInstance)
                .map(type::cast);
    }
}
