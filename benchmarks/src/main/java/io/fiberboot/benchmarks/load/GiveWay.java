package io.fiberboot.benchmarks.load;

import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.benchmarks.trial.Cpu;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.fiber.ThreadPriority;
import java.util.concurrent.atomic.LongAdder;

/** The share of all work that a scheduler does beside a normal one, when each could use every processor. */
public final class GiveWay {
    private GiveWay() {}

    /** Takes the scheduler's thread priority. */
    public static void main(String[] arguments) {
        Trial.runAndExit(() -> measure(ThreadPriority.valueOf(arguments[0])));
    }

    private static void measure(ThreadPriority priority) throws InterruptedException {
        LongAdder own = saturate(priority);
        LongAdder rival = saturate(ThreadPriority.NORMAL);
        Thread.sleep(Trial.warmUp().dividedBy(2));
        long ownBefore = own.sum();
        long rivalBefore = rival.sum();
        Thread.sleep(Trial.window());
        long done = own.sum() - ownBefore;
        Metric.SHARE.report(100.0 * done / (done + rival.sum() - rivalBefore));
    }

    private static LongAdder saturate(ThreadPriority priority) {
        FiberManager manager = FiberManager.builder(SharedWork.factory())
                .threadPriority(priority)
                .build();
        LongAdder steps = new LongAdder();
        for (int i = 0; i < 4 * manager.threads(); i++) {
            var _ = manager.spawn(() -> {
                while (!ThisFiber.isCancelled()) {
                    Cpu.burn(200);
                    steps.increment();
                    ThisFiber.yieldNow();
                }
            });
        }
        return steps;
    }
}
