package io.fiberboot.benchmarks.micro;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;

/** A runtime for light threads, which does each piece of work in its own idiom. */
public interface Contender extends Executor, AutoCloseable {
    /** Starts tasks that yield to each other, with a tick for each yield, and returns when all have run. */
    void startYielding(int tasks, Pace pace) throws InterruptedException;

    /** Starts two tasks that wake each other, with a tick for each wake-up. */
    void startWakingEachOther(Pace pace);

    /** Starts a task that counts down and then waits for ever. */
    void startParked(CountDownLatch parking);

    /** Sums the numbers below {@code leaves} with a task for each, in a tree with ten children to a node. */
    long skynet(int leaves) throws Exception;

    @Override
    void close();
}
