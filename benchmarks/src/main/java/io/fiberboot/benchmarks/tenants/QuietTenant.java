package io.fiberboot.benchmarks.tenants;

import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.benchmarks.trial.Cpu;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.scheduler.GroupLimits;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import io.fiberboot.scheduler.SchedulerPolicy;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** One tenant's short calls, timed from when they were due, beside another's backlog of the same priority. */
public enum QuietTenant {
    /** There is no backlog. */
    IDLE,
    CARRIERS,

    /** Both tenants' calls need one of a group's permits. */
    GROUP,

    /** Each tenant has a thread pool of its own. */
    OWN_POOLS;

    public static final int BACKLOG = 50_000;
    public static final int BULK_MICROS = 5_000;
    public static final int QUIET_MICROS = 20;

    /** No divisor of a bulk call's length, which would have the quiet ones always come at the same point of it. */
    public static final Duration PERIOD = Duration.ofMillis(7);

    public static void main(String[] arguments) {
        Trial.runAndExit(() -> valueOf(arguments[0]).measure());
    }

    private void measure() throws InterruptedException {
        Scheduler scheduler = Scheduler.create(SchedulerPolicy.builder()
                .algorithm(SharedWork.factory())
                .threads(Trial.threads())
                .build());
        ScheduleGroup group = scheduler.createScheduleGroup("calls", GroupLimits.of(Trial.threads()));
        Executor flood = executor(scheduler, group, "flood");
        Executor quiet = executor(scheduler, group, "quiet");
        for (int call = 0; call < BACKLOG; call++) {
            (call % 2 == 0 ? flood : quiet).execute(() -> Cpu.burn(1)); // For the compiler.
        }
        Thread.sleep(Trial.warmUp());
        for (int call = 0; call < BACKLOG && this != IDLE; call++) {
            flood.execute(() -> Cpu.burn(BULK_MICROS));
        }
        Histogram latencies = new ConcurrentHistogram(TimeUnit.MINUTES.toNanos(10), 3);
        int uncounted = (int) Trial.warmUp().dividedBy(PERIOD);
        int calls = uncounted + (int) Trial.window().dividedBy(PERIOD);
        CountDownLatch answered = new CountDownLatch(calls);
        long start = System.nanoTime();
        for (int call = 0; call < calls; call++) {
            long due = start + call * PERIOD.toNanos();
            boolean counts = call >= uncounted;
            Trial.sleepUntil(due);
            quiet.execute(() -> {
                Cpu.burn(QUIET_MICROS);
                if (counts) {
                    latencies.recordValue(System.nanoTime() - due);
                }
                answered.countDown();
            });
        }
        answered.await();
        Metric.P99.report(latencies.getValueAtPercentile(99) / 1e6);
    }

    private Executor executor(Scheduler scheduler, ScheduleGroup group, String tenant) {
        if (this == OWN_POOLS) {
            return Executors.newFixedThreadPool(Trial.threads());
        }
        FiberBuilder fiber =
                (this == GROUP ? group.fiber() : scheduler.manager().fiber()).tenant(tenant);
        return task -> {
            var _ = fiber.spawn(task);
        };
    }
}
