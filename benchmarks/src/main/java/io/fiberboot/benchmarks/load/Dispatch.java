package io.fiberboot.benchmarks.load;

import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.benchmarks.trial.Trial;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberManager;
import java.util.Comparator;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The ways to run urgent and bulk work side by side. */
public enum Dispatch {
    /** One manager with the settings of a default scheduler, whatever the workload. */
    FIBERS,
    VIRTUAL_THREADS,
    /** One pool that takes urgent work first, sized for the workload. */
    PRIORITY_POOL,
    /** A pool for each kind of work, sized for bulk waits of 1 ms. */
    POOL_PAIR,
    /** The same, sized for the workload. */
    RETUNED_PAIR;

    /** Urgent calls keep less than one thread busy; the rest absorb bursts. */
    public static final int URGENT_THREADS = 8;

    record Executors(Executor urgent, Executor bulk) {}

    /** Returns the threads that keep the processors busy by Little's law, and a third more for late wake-ups. */
    public static int poolSize(int waitMillis) {
        return Trial.THREADS * (1 + waitMillis * 1_000 / Latency.BULK_MICROS) * 4 / 3;
    }

    /** Takes the size of a pool that is tuned for the workload. */
    Executors start(int poolSize) {
        return switch (this) {
            case FIBERS -> fibers();
            case VIRTUAL_THREADS -> new Executors(Thread::startVirtualThread, Thread::startVirtualThread);
            case PRIORITY_POOL -> priorityPool(poolSize);
            case POOL_PAIR -> pair(poolSize(1));
            case RETUNED_PAIR -> pair(poolSize);
        };
    }

    static FiberManager newManager() {
        return FiberManager.builder(SharedWork.factory())
                .threads(Trial.threads())
                .build();
    }

    private static Executors fibers() {
        FiberManager manager = newManager();
        return new Executors(
                spawning(manager.fiber().priority(10)), spawning(manager.fiber().priority(-10)));
    }

    static Executor spawning(FiberBuilder fiber) {
        return task -> {
            var _ = fiber.spawn(task);
        };
    }

    private static Executors pair(int bulkThreads) {
        return new Executors(
                pool(URGENT_THREADS, new LinkedBlockingQueue<>()), pool(bulkThreads, new LinkedBlockingQueue<>()));
    }

    private static Executors priorityPool(int threads) {
        Comparator<Runnable> byRank = Comparator.comparingLong(task -> ((Ranked) task).rank());
        Executor pool = pool(threads, new PriorityBlockingQueue<>(Latency.BULK_JOBS, byRank));
        AtomicLong arrivals = new AtomicLong();
        return new Executors(
                task -> pool.execute(new Ranked(Long.MIN_VALUE + arrivals.incrementAndGet(), task)),
                task -> pool.execute(new Ranked(arrivals.incrementAndGet(), task)));
    }

    private static Executor pool(int threads, BlockingQueue<Runnable> queue) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(threads, threads, 0, TimeUnit.SECONDS, queue);
        pool.prestartAllCoreThreads();
        return pool;
    }

    private record Ranked(long rank, Runnable task) implements Runnable {
        @Override
        public void run() {
            task.run();
        }
    }
}
