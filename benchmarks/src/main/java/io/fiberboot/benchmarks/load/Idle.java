package io.fiberboot.benchmarks.load;

import io.fiberboot.benchmarks.micro.Contenders;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;

/** The processor time of every thread that a contender has started, once its work is done. */
public final class Idle {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final int TASKS = 1_000;

    private Idle() {}

    /** Takes a contender. */
    public static void main(String[] arguments) throws InterruptedException {
        Set<Long> others = Arrays.stream(THREADS.getAllThreadIds()).boxed().collect(Collectors.toSet());
        Executor contender = Contenders.valueOf(arguments[0]).start();
        CountDownLatch finished = new CountDownLatch(TASKS);
        for (int i = 0; i < TASKS; i++) {
            contender.execute(Trial.orDie(() -> {
                Thread.sleep(1);
                finished.countDown();
            }));
        }
        finished.await();
        Thread.sleep(Trial.warmUp());

        long[] own = Arrays.stream(THREADS.getAllThreadIds())
                .filter(id -> !others.contains(id))
                .toArray();
        long[] before = Arrays.stream(own).map(THREADS::getThreadCpuTime).toArray();
        Thread.sleep(Trial.window());
        long used = 0;
        for (int i = 0; i < own.length; i++) {
            // A thread that has ended reports -1.
            used += Math.max(0, THREADS.getThreadCpuTime(own[i]) - before[i]);
        }
        Metric.CPU.report(used / (double) Trial.window().toMillis());
    }
}
