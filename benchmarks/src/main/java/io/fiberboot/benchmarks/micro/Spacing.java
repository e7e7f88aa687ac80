package io.fiberboot.benchmarks.micro;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThisFiber;
import java.util.List;
import java.util.stream.Stream;

/** Yields on two carriers that share nothing, which shows what the gap between their threads inside the JVM is worth. */
public final class Spacing {
    private static final int FIBERS = 100;
    private static final int YIELDS = 10_000;

    private Spacing() {}

    public static void main(String[] arguments) {
        Trial.runAndExit(() -> {
            try (FiberManager manager = Contenders.manager(RoundRobin.factory())) {
                round(manager);
                long start = System.nanoTime();
                round(manager);
                Metric.NANOS.report((double) (System.nanoTime() - start) * Trial.threads() / FIBERS / YIELDS);
            }
        });
    }

    private static void round(FiberManager manager) {
        List<? extends Fiber<?>> fibers = Stream.generate(() -> manager.spawn(() -> {
                    for (int turn = 0; turn < YIELDS; turn++) {
                        ThisFiber.yieldNow();
                    }
                }))
                .limit(FIBERS)
                .toList();
        fibers.forEach(Fiber::join);
    }
}
