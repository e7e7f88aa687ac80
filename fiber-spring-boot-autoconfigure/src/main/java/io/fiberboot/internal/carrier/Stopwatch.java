package io.fiberboot.internal.carrier;

import io.fiberboot.fiber.FiberTimings;
import io.fiberboot.internal.concurrent.Supervisor;
import java.time.Duration;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Times one fiber, if its manager keeps timings. Whoever owns the fiber at the moment writes; a reader on another
 * thread may see a moment that is slightly mixed.
 */
final class Stopwatch {
    /** Beyond so many yields the supervisor's coarse clock is used. Its errors cancel out in the sum. */
    private static final int EXACT_YIELDS = 64;

    private static final long NEVER = Long.MIN_VALUE;

    private final long accepted = System.nanoTime();
    private long admitted = NEVER;
    private long started = NEVER;
    private long ended = NEVER;
    private long readySince = NEVER;
    private long readyNanos;
    private long readyNanosBeforeStart;
    private int yields;
    private boolean coarse;
    private @Nullable LongConsumer turnListener;
    private long turnBegan;

    void becameReady() {
        coarse = false;
        readySince = System.nanoTime();
        if (admitted == NEVER) {
            admitted = readySince;
        }
    }

    void yielded(Supervisor clock) {
        if (yields < EXACT_YIELDS) {
            yields++;
            becameReady();
        } else {
            coarse = true;
            readySince = clock.coarseNanos();
        }
    }

    /** Replaces what is told the length of each turn, and returns the time that the former one has not been told of. */
    long timeTurns(@Nullable LongConsumer listener) {
        long now = System.nanoTime();
        long untold = turnListener == null ? 0 : now - turnBegan;
        turnListener = listener;
        turnBegan = now;
        return untold;
    }

    void turnEnded() {
        if (turnListener != null) {
            turnListener.accept(System.nanoTime() - turnBegan);
        }
    }

    void picked(Supervisor clock) {
        long now = coarse ? clock.coarseNanos() : System.nanoTime();
        if (turnListener != null) {
            turnBegan = System.nanoTime();
        }
        if (readySince != NEVER) {
            readyNanos += now - readySince;
            readySince = NEVER;
        }
        if (started == NEVER) {
            admitted = admitted == NEVER ? now : admitted; // A dispatched fiber is never queued.
            started = now;
            readyNanosBeforeStart = readyNanos;
        }
    }

    void stop() {
        ended = System.nanoTime();
    }

    FiberTimings read() {
        long now = ended == NEVER ? System.nanoTime() : ended;
        long since = readySince;
        long pending = since == NEVER ? 0 : now - since;
        long ready = readyNanos + pending;
        long present = admitted == NEVER ? now - accepted : pending;
        return new FiberTimings(
                duration(now - accepted),
                duration((admitted == NEVER ? now : admitted) - accepted),
                duration(ready),
                duration(started == NEVER ? 0 : now - started - (ready - readyNanosBeforeStart)),
                duration(ended == NEVER ? present : 0),
                started != NEVER);
    }

    private static Duration duration(long nanos) {
        return Duration.ofNanos(Math.max(0, nanos));
    }
}
