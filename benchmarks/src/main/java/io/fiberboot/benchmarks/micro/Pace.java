package io.fiberboot.benchmarks.micro;

import java.util.concurrent.Semaphore;

/**
 * Lets JMH time tasks that run freely on one thread, so that their start and end are no part of the figure. They tick
 * once for each operation, and a benchmark method waits for a batch of ticks.
 */
public final class Pace {
    static final int BATCH = 20_000;

    private final Semaphore batches = new Semaphore(0);
    private volatile boolean running = true;
    private int ticks;

    /** Counts an operation, and tells whether to go on. */
    public boolean tick() {
        if (++ticks == BATCH) {
            ticks = 0;
            batches.release();
        }
        return running;
    }

    void awaitBatch() throws InterruptedException {
        batches.acquire();
    }

    /** Forgets what was done while nobody was timing, and returns as a batch begins. */
    void align() throws InterruptedException {
        batches.drainPermits();
        batches.acquire();
    }

    void stop() {
        running = false;
    }
}
