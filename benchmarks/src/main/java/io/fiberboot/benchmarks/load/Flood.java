package io.fiberboot.benchmarks.load;

import io.fiberboot.benchmarks.trial.Trial;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import java.util.random.RandomGenerator;

/** Keeps a constant number of bulk jobs in flight, and counts their steps. */
final class Flood {
    /** One bulk job. */
    interface Job {
        int stepsPerJob();

        void bulkStep(RandomGenerator random) throws Exception;
    }

    private final Executor executor;
    private final Job job;
    private final LongAdder steps = new LongAdder();
    private volatile boolean running = true;
    private long stepsBefore;
    private long countingSince;

    Flood(Executor executor, Job job) {
        this.executor = executor;
        this.job = job;
    }

    void start() {
        SplittableRandom seeds = new SplittableRandom(1);
        for (int i = 0; i < Latency.BULK_JOBS; i++) {
            submit(seeds.split());
        }
    }

    void beginWindow() {
        countingSince = System.nanoTime();
        stepsBefore = steps.sum();
    }

    /** Counts steps, because jobs that take turns finish in waves. */
    double jobsPerSecond() {
        return (steps.sum() - stepsBefore) / (double) job.stepsPerJob() / ((System.nanoTime() - countingSince) / 1e9);
    }

    void stop() {
        running = false;
    }

    private void submit(RandomGenerator random) {
        executor.execute(Trial.orDie(() -> {
            for (int step = 0; step < job.stepsPerJob() && running; step++) {
                job.bulkStep(random);
                steps.increment();
            }
            if (running) {
                submit(random);
            }
        }));
    }
}
