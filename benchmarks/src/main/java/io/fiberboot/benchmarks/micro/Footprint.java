package io.fiberboot.benchmarks.micro;

import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;

/** The live heap for each task that is parked, or queued and not yet started. It needs a contender with one thread. */
public final class Footprint {
    private static final int TASKS = 100_000;

    private Footprint() {}

    /** Takes a contender, and {@code parked} or {@code queued}. */
    public static void main(String[] arguments) {
        Trial.runAndExit(() -> measure(Contenders.valueOf(arguments[0]).start(), arguments[1].equals("queued")));
    }

    private static void measure(Contender contender, boolean queued) throws Exception {
        // Compiled frames are smaller than interpreted ones, so the first tasks to park are not typical.
        park(contender);
        park(contender);
        Trial.Work fill = () -> park(contender);
        if (queued) {
            occupy(contender);
            fill = () -> queue(contender);
        }
        long before = liveHeap();
        fill.run();
        Metric.BYTES.report((liveHeap() - before) / (double) TASKS);
    }

    private static void park(Contender contender) throws InterruptedException {
        CountDownLatch parking = new CountDownLatch(TASKS);
        for (int i = 0; i < TASKS; i++) {
            contender.startParked(parking);
        }
        parking.await();
    }

    private static void occupy(Contender contender) throws InterruptedException {
        CountDownLatch running = new CountDownLatch(1);
        contender.execute(() -> {
            running.countDown();
            while (!Thread.interrupted()) {
                Thread.onSpinWait();
            }
        });
        running.await();
    }

    private static void queue(Contender contender) {
        Runnable task = Trial.orDie(() -> {
            throw new IllegalStateException("A task has started, so the figure would be too low");
        });
        for (int i = 0; i < TASKS; i++) {
            contender.execute(task);
        }
    }

    private static long liveHeap() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
