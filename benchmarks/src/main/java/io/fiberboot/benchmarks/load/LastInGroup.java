package io.fiberboot.benchmarks.load;

import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.scheduler.GroupLimits;
import io.fiberboot.scheduler.Scheduler;
import io.fiberboot.scheduler.SchedulerPolicy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** How long an urgent call waits for a bulk call that is the last of 100, of which one at a time may run. */
public final class LastInGroup {
    public static final int CALLS = 100;
    public static final int CALL_MILLIS = 5;

    private LastInGroup() {}

    /** Takes {@link Dispatch#FIBERS}, or any other for a pool of one thread. */
    public static void main(String[] arguments) {
        Trial.runAndExit(() -> {
            Runnable call = Trial.orDie(() -> Thread.sleep(CALL_MILLIS));
            Executor urgent = Thread::startVirtualThread;
            Executor one = Executors.newSingleThreadExecutor();
            Supplier<CompletableFuture<?>> bulk = () -> CompletableFuture.runAsync(call, one);
            if (Dispatch.valueOf(arguments[0]) == Dispatch.FIBERS) {
                Scheduler scheduler = Scheduler.create(SchedulerPolicy.builder()
                        .algorithm(SharedWork.factory())
                        .threads(Trial.threads())
                        .build());
                FiberBuilder grouped = scheduler
                        .createScheduleGroup("one", GroupLimits.of(1))
                        .fiber()
                        .priority(-10);
                urgent = Dispatch.spawning(scheduler.manager().fiber().priority(10));
                bulk = () -> grouped.spawn(call);
            }
            waitForLast(bulk, urgent);
            Metric.MILLIS.report(waitForLast(bulk, urgent) / 1e6);
        });
    }

    private static long waitForLast(Supplier<CompletableFuture<?>> bulk, Executor urgent) {
        List<CompletableFuture<?>> calls = Stream.generate(bulk).limit(CALLS).toList();
        long start = System.nanoTime();
        CompletableFuture.runAsync(calls.getLast()::join, urgent).join();
        long waited = System.nanoTime() - start;
        calls.forEach(CompletableFuture::join);
        return waited;
    }
}
