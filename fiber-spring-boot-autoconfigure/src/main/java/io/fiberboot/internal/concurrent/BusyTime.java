package io.fiberboot.internal.concurrent;

import java.time.Duration;

/** Adds up the time between a carrier's idle spells. The carrier's holder writes, and anyone reads. */
public final class BusyTime {
    /** Shifted left by one: the total while resting (low bit clear), or else the total less the clock. */
    private volatile long reading;

    public void work() {
        if (isResting()) {
            reading = ((reading >> 1) - System.nanoTime()) << 1 | 1;
        }
    }

    public void rest() {
        reading = nanos(reading) << 1;
    }

    public boolean isResting() {
        return (reading & 1) == 0;
    }

    public Duration total() {
        return Duration.ofNanos(nanos(reading));
    }

    private static long nanos(long reading) {
        return (reading & 1) == 0 ? reading >> 1 : ((reading >> 1) + System.nanoTime()) << 1 >> 1;
    }
}
