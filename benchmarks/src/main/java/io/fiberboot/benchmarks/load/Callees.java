package io.fiberboot.benchmarks.load;

import io.fiberboot.benchmarks.trial.Cpu;
import io.fiberboot.benchmarks.trial.Trial;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberManager;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;

/**
 * An urgent parent that joins three children, among bulk jobs at the default priority. The children are spawned directly
 * on the manager, so they inherit nothing, and get only what the join lends them.
 */
public final class Callees implements Workload {
    public static final int CHILDREN = 3;

    private final FiberBuilder children;

    private Callees(FiberBuilder children) {
        this.children = children;
    }

    /** Takes the priority of the children. */
    public static void main(String[] arguments) {
        Trial.runAndExit(() -> {
            FiberManager manager = Dispatch.newManager();
            Dispatch.Executors executors = new Dispatch.Executors(
                    Dispatch.spawning(manager.fiber().priority(10)), Dispatch.spawning(manager.fiber()));
            new Latency(executors, new Callees(manager.fiber().priority(Integer.parseInt(arguments[0])))).measure();
        });
    }

    @Override
    public void urgentCall() {
        CompletableFuture<?>[] spawned = new CompletableFuture<?>[CHILDREN];
        Arrays.setAll(spawned, _ -> children.spawn(Trial.orDie(LongSteps.COMPUTE::urgentCall)));
        Fiber.allOf(spawned).join();
    }

    @Override
    public int stepsPerJob() {
        return Latency.BULK_STEPS;
    }

    @Override
    public void bulkStep(RandomGenerator random) throws InterruptedException {
        Cpu.burn(Latency.BULK_MICROS);
        Thread.sleep(1);
    }
}
