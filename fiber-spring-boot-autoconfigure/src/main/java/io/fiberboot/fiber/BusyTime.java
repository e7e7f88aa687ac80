package io.fiberboot.fiber;

import java.time.Duration;

/** Adds up the time between a carrier's idle spells. The carrier's holder writes, and anyone reads. */
final class BusyTime {
    /** Shifted left by one: the total while resting (low bit clear), or else the total less the clock. */
    private volatile long reading;

    void work() {
        if (isResting()) {
            reading = ((reading >> 1) - System.nanoTime()) << 1 | 1;
        }
    }

    void rest() {
        reading = nanos(reading) << 1;
    }

    boolean isResting() {
        return (reading & 1) == 0;
    }

    Duration total() {
        return Duration.ofNanos(nanos(reading));
    }

    private static long nanos(long reading) {
        return (reading & 1) == 0 ? reading >> 1 : ((reading >> 1) + System.nanoTime()) << 1 >> 1;
    }
}
