package io.fiberboot.internal.concurrent;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Arithmetic on {@link System#nanoTime} deadlines, which may wrap and may be absent. */
public final class Deadlines {
    /** The deadline of a wait that has none. */
    public static final long NONE = Long.MAX_VALUE;

    /** About 73 years: a longer wait would overflow the difference between two deadlines. */
    private static final long LONGEST_WAIT = Long.MAX_VALUE / 4;

    private Deadlines() {}

    public static long after(long nanos) {
        return System.nanoTime() + Math.clamp(nanos, 0, LONGEST_WAIT);
    }

    public static long after(Duration delay) {
        return after(TimeUnit.NANOSECONDS.convert(delay));
    }

    public static boolean hasPassed(long deadline) {
        return deadline != NONE && System.nanoTime() - deadline >= 0;
    }

    public static boolean isBefore(long first, long second) {
        return first != NONE && (second == NONE || first - second < 0);
    }

    public static long earlier(long first, long second) {
        return isBefore(first, second) ? first : second;
    }

    public static void park(Object blocker, long deadline) {
        if (deadline == NONE) {
            LockSupport.park(blocker);
        } else {
            LockSupport.parkNanos(blocker, deadline - System.nanoTime());
        }
    }
}
