package io.fiberboot.benchmarks.load;

import io.fiberboot.benchmarks.trial.Cpu;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.random.RandomGenerator;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/**
 * Urgent calls among a constant backlog of bulk jobs. The calls come on a fixed schedule, however slow the answers, and
 * each is timed from when it was due. Every contender runs this same code, with {@link Thread#sleep} for its waits.
 */
public final class Latency {
    public static final int BULK_JOBS = 1_000;
    public static final int BULK_STEPS = 5;
    public static final int BULK_MICROS = 200;
    public static final int URGENT_STEPS = 3;
    public static final int URGENT_MICROS = 20;
    public static final Duration URGENT_PERIOD = Duration.ofMillis(5);

    private static final int REHEARSED_STEPS = 40_000;

    /** On saturated processors the JIT is slow, and while it works its own turns make up the tail. */
    private static final int WARM_UPS = 3;

    private final Dispatch.Executors executors;
    private final Sharing.Steps steps;
    private final Trial.Work bulkWait;
    private final LongAdder bulkSteps = new LongAdder();
    private volatile boolean loaded = true;

    private Latency(Dispatch dispatch, Sharing sharing, int waitMillis) throws Exception {
        steps = sharing.open();
        executors = dispatch.start(waitMillis);
        bulkWait = () -> Thread.sleep(waitMillis);
    }

    /** Takes a {@link Dispatch}, a {@link Sharing} and the wait of a bulk step in milliseconds. */
    public static void main(String[] arguments) {
        Trial.runAndExit(() -> new Latency(
                        Dispatch.valueOf(arguments[0]), Sharing.valueOf(arguments[1]), Integer.parseInt(arguments[2]))
                .measure());
    }

    private void measure() throws InterruptedException {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        Histogram discarded = new ConcurrentHistogram(TimeUnit.MINUTES.toNanos(10), 3);
        Histogram latencies = discarded.copy();
        int warmUpCalls = (int) Trial.warmUp().multipliedBy(WARM_UPS).dividedBy(URGENT_PERIOD);
        int calls = (int) Trial.window().dividedBy(URGENT_PERIOD);
        CountDownLatch answered = new CountDownLatch(warmUpCalls + calls);
        rehearse();
        SplittableRandom seeds = new SplittableRandom(1);
        for (int i = 0; i < BULK_JOBS; i++) {
            submitBulk(seeds.split());
        }

        long due = callOnSchedule(System.nanoTime(), warmUpCalls, discarded, answered);
        long compiledBefore = compiler.getTotalCompilationTime();
        long start = System.nanoTime();
        long stepsBefore = bulkSteps.sum();
        callOnSchedule(due, calls, latencies, answered);
        // Steps, because jobs that take turns finish in waves.
        double jobs = (bulkSteps.sum() - stepsBefore) / (double) BULK_STEPS;
        double seconds = (System.nanoTime() - start) / 1e9;
        long compiled = compiler.getTotalCompilationTime() - compiledBefore;

        // The last calls meet the same load as the others. Only a contender that starves them gets relief.
        if (!answered.await(Trial.window().toMillis(), TimeUnit.MILLISECONDS)) {
            loaded = false;
            answered.await();
        }
        Metric.P50.report(latencies.getValueAtPercentile(50) / 1e6);
        Metric.P99.report(latencies.getValueAtPercentile(99) / 1e6);
        Metric.THROUGHPUT.report(jobs / seconds);
        Metric.JIT.report((double) compiled);
    }

    /** Has the shared code compiled while a processor is free. Under the full load that takes the JIT many seconds. */
    private void rehearse() {
        long deadline = System.nanoTime() + 2 * Trial.warmUp().toNanos();
        Runnable rehearsal = Trial.orDie(() -> {
            for (int step = 0; step < REHEARSED_STEPS && System.nanoTime() - deadline < 0; step++) {
                steps.urgent(() -> {});
            }
        });
        CompletableFuture.runAsync(rehearsal, executors.urgent()).join();
    }

    /** Makes a call at the end of each period after the start, and returns when the last was due. */
    private long callOnSchedule(long start, int calls, Histogram latencies, CountDownLatch answered) {
        long period = URGENT_PERIOD.toNanos();
        for (int call = 1; call <= calls; call++) {
            long due = start + call * period;
            Trial.sleepUntil(due);
            executors.urgent().execute(Trial.orDie(() -> {
                for (int step = 0; step < URGENT_STEPS; step++) {
                    Cpu.burn(URGENT_MICROS);
                    steps.urgent(() -> Thread.sleep(1));
                }
                latencies.recordValue(System.nanoTime() - due);
                answered.countDown();
            }));
        }
        return start + calls * period;
    }

    private void submitBulk(RandomGenerator random) {
        executors.bulk().execute(Trial.orDie(() -> {
            for (int step = 0; step < BULK_STEPS && loaded; step++) {
                Cpu.burn(BULK_MICROS);
                steps.bulk(bulkWait, random);
                bulkSteps.increment();
            }
            if (loaded) {
                submitBulk(random);
            }
        }));
    }
}
