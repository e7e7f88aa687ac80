package io.fiberboot.internal.carrier;

import static java.util.Objects.requireNonNull;

import io.fiberboot.internal.concurrent.Deadlines;
import java.util.concurrent.TimeUnit;

/** Tells a computing fiber when its time is up, reading the clock less often the more often it asks. */
final class TimeSlice {
    private static final int MOST_CALLS_PER_READING = 256;

    private final CarrierGroup carriers;
    private final long length;
    private long deadline;
    private long lastReading;
    private long tick;
    private int stride;
    private int callsLeft;

    TimeSlice(CarrierGroup carriers) {
        this.carriers = carriers;
        this.length = TimeUnit.NANOSECONDS.convert(carriers.settings.timeSlice());
    }

    void start() {
        deadline = Deadlines.after(length);
        lastReading = deadline - length;
        stride = 1;
        callsLeft = 1;
    }

    boolean isSpent(VirtualThreadContext fiber) {
        if (!fiber.usesCheckpoints) {
            // Only fibers that have asked before get a clock reading when their turn begins.
            fiber.usesCheckpoints = true;
            CarrierLoop loop = requireNonNull(fiber.loop);
            start();
            deadline -= loop.watchdog.watchedNanos(loop.turn);
        }
        // The supervisor's tick bounds the overshoot of a fiber whose calls suddenly come far apart.
        long presentTick = carriers.supervisor.coarseNanos();
        if (--callsLeft > 0 && presentTick == tick) {
            return false;
        }
        long now = System.nanoTime();
        stride = now - lastReading < length / 32 ? Math.min(2 * stride, MOST_CALLS_PER_READING) : 1;
        callsLeft = stride;
        lastReading = now;
        tick = presentTick;
        return now - deadline >= 0;
    }
}
