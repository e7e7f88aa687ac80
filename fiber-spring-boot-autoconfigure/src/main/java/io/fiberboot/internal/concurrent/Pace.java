package io.fiberboot.internal.concurrent;

/** How long a turn is, or is likely to be. Among equal priorities, one overtakes those that come before it here. */
public enum Pace {
    SLOW,
    /** Also that of all work without a route. */
    ORDINARY,
    QUICK;

    static final long LONGEST_QUICK_NANOS = 4_000_000;
    private static final long LONGEST_ORDINARY_NANOS = 100_000_000;

    public static Pace of(long turnNanos) {
        return turnNanos < LONGEST_QUICK_NANOS ? QUICK : turnNanos < LONGEST_ORDINARY_NANOS ? ORDINARY : SLOW;
    }
}
