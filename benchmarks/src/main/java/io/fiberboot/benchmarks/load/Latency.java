package io.fiberboot.benchmarks.load;

import io.fiberboot.benchmarks.trial.Cpu;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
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
    static final int WARM_UPS = 3;

    /** The first part of the warm-up has this many times the calls, as a scheduler's rarer paths are compiled late. */
    private static final int HASTE = 10;

    private final Dispatch.Executors executors;
    private final Workload workload;

    Latency(Dispatch.Executors executors, Workload workload) {
        this.executors = executors;
        this.workload = workload;
    }

    /** Takes a {@link Dispatch}, a {@link Sharing} and the wait of a bulk step in milliseconds. */
    public static void main(String[] arguments) {
        int waitMillis = Integer.parseInt(arguments[2]);
        Trial.runAndExit(() -> {
            Workload workload = new ShortSteps(Sharing.valueOf(arguments[1]).open(), waitMillis);
            new Latency(Dispatch.valueOf(arguments[0]).start(Dispatch.poolSize(waitMillis)), workload).measure();
        });
    }

    private record ShortSteps(Sharing.Steps shared, int waitMillis) implements Workload {
        @Override
        public void urgentCall() throws Exception {
            for (int step = 0; step < URGENT_STEPS; step++) {
                Cpu.burn(URGENT_MICROS);
                shared.urgent(() -> Thread.sleep(1));
            }
        }

        @Override
        public int stepsPerJob() {
            return BULK_STEPS;
        }

        @Override
        public void bulkStep(RandomGenerator random) throws Exception {
            Cpu.burn(BULK_MICROS);
            shared.bulk(() -> Thread.sleep(waitMillis), random);
        }

        @Override
        public void rehearse() throws Exception {
            shared.urgent(() -> {});
        }
    }

    void measure() throws InterruptedException {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        Histogram discarded = new ConcurrentHistogram(TimeUnit.MINUTES.toNanos(10), 3);
        Histogram latencies = discarded.copy();
        int hastyCalls = (int) Trial.warmUp().multipliedBy(HASTE).dividedBy(URGENT_PERIOD);
        int warmUpCalls = (int) Trial.warmUp().multipliedBy(WARM_UPS - 1).dividedBy(URGENT_PERIOD);
        int calls = (int) Trial.window().dividedBy(URGENT_PERIOD);
        CountDownLatch answered = new CountDownLatch(warmUpCalls + calls);
        rehearse();
        Flood flood = new Flood(executors.bulk(), workload);
        flood.start();

        long period = URGENT_PERIOD.toNanos();
        callInHaste(period / HASTE, hastyCalls);
        long due = callOnSchedule(System.nanoTime(), period, warmUpCalls, discarded, answered);
        long compiledBefore = compiler.getTotalCompilationTime();
        flood.beginWindow();
        callOnSchedule(due, period, calls, latencies, answered);
        double throughput = flood.jobsPerSecond();

        long compiled = compiler.getTotalCompilationTime() - compiledBefore;

        // The last calls meet the same load as the others. Only a contender that starves them gets relief.
        if (!answered.await(Trial.window().toMillis(), TimeUnit.MILLISECONDS)) {
            flood.stop();
            answered.await();
        }
        Metric.P50.report(latencies.getValueAtPercentile(50) / 1e6);
        Metric.P99.report(latencies.getValueAtPercentile(99) / 1e6);
        Metric.THROUGHPUT.report(throughput);
        Metric.JIT.report((double) compiled);
    }

    /** Has the shared code compiled while a processor is free. Under the full load that takes the JIT many seconds. */
    private void rehearse() {
        long deadline = System.nanoTime() + 2 * Trial.warmUp().toNanos();
        Runnable rehearsal = Trial.orDie(() -> {
            for (int step = 0; step < REHEARSED_STEPS && System.nanoTime() - deadline < 0; step++) {
                workload.rehearse();
            }
        });
        CompletableFuture.runAsync(rehearsal, executors.urgent()).join();
    }

    /** Leaves a call out while many are unanswered, so that a slow contender gets no backlog from this. */
    private void callInHaste(long period, int calls) {
        Semaphore unanswered = new Semaphore(Dispatch.URGENT_THREADS);
        long start = System.nanoTime();
        for (int call = 1; call <= calls; call++) {
            Trial.sleepUntil(start + call * period);
            if (unanswered.tryAcquire()) {
                executors.urgent().execute(Trial.orDie(() -> {
                    workload.urgentCall();
                    unanswered.release();
                }));
            }
        }
    }

    /** Makes a call at the end of each period after the start, and returns when the last was due. */
    private long callOnSchedule(long start, long period, int calls, Histogram latencies, CountDownLatch answered) {
        for (int call = 1; call <= calls; call++) {
            long due = start + call * period;
            Trial.sleepUntil(due);
            executors.urgent().execute(Trial.orDie(() -> {
                workload.urgentCall();
                latencies.recordValue(System.nanoTime() - due);
                answered.countDown();
            }));
        }
        return start + calls * period;
    }
}
