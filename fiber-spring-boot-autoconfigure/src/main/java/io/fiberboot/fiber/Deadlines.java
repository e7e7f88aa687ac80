package io.fiberboot.fiber;

import static io.fiberboot.fiber.Algorithm.NO_DEADLINE;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Arithmetic on {@link System#nanoTime} deadlines, which may wrap and may be absent. */
final class Deadlines {
    /** About 73 years: a longer wait would overflow the difference between two deadlines. */
    private static final long LONGEST_WAIT = Long.MAX_VALUE / 4;

    private Deadlines() {}

    static long after(long nanos) {
        return System.nanoTime() + Math.clamp(nanos, 0, LONGEST_WAIT);
    }

    static long after(Duration delay) {
        return after(TimeUnit.NANOSECONDS.convert(delay));
    }

    static boolean hasPassed(long deadline) {
        return deadline != NO_DEADLINE && System.nanoTime() - deadline >= 0;
    }

    static boolean isBefore(long first, long second) {
        return first != NO_DEADLINE && (second == NO_DEADLINE || first - second < 0);
    }

    static long earlier(long first, long second) {
        return isBefore(first, second) ? first : second;
    }

    static void park(Object blocker, long deadline) {
        if (deadline == NO_DEADLINE) {
            LockSupport.park(blocker);
        } else {
            LockSupport.parkNanos(blocker, deadline - System.nanoTime());
        }
    }
}
