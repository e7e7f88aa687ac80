package io.fiberboot.internal.carrier;

import java.util.function.LongSupplier;

/**
 * Has a carrier that runs one short turn after another offer its core to other threads between them. The thread of a pool
 * does that whenever its task waits; a busy carrier never waits. Linux may then leave a timer or poller thread that is
 * about to wake an urgent fiber without a core until its next tick, which is 4 ms away.
 */
final class YieldPacer {
    private static final long INTERVAL_NANOS = 150_000;

    private final LongSupplier clock;
    private final Runnable offerCore;
    private long due;

    @SuppressWarnings("ThreadPriorityCheck") // The order of threads is all that this is for.
    YieldPacer() {
        this(System::nanoTime, Thread::yield);
    }

    YieldPacer(LongSupplier clock, Runnable offerCore) {
        this.clock = clock;
        this.offerCore = offerCore;
        this.due = clock.getAsLong();
    }

    /** Returns true if it has yielded, and the inboxes are worth another look. */
    boolean yieldIfDue() {
        long before = clock.getAsLong();
        if (before - due < 0) {
            return false;
        }
        offerCore.run();
        long after = clock.getAsLong();
        // A thread that computes keeps the core for a whole time slice. The carrier then takes as long for itself.
        due = after + Math.max(INTERVAL_NANOS, after - before);
        return true;
    }
}
