package io.fiberboot.benchmarks.micro;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberManager;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A fiber queues many empty ones, of random priorities, which run when it ends: the cost of each. */
@State(Scope.Benchmark)
public class Backlog {
    private static final int BATCH = 100_000;

    @Param("10000")
    public int tasks;

    @Param("1")
    public int priorities;

    private FiberManager manager;
    private int[] order;

    @Setup
    public void setUp() {
        manager = Contenders.manager(RoundRobin.factory());
        List<Integer> shuffled =
                new ArrayList<>(IntStream.range(0, tasks).boxed().toList());
        Collections.shuffle(shuffled, new Random(1));
        order = shuffled.stream().mapToInt(i -> i % priorities).toArray();
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void operation() throws InterruptedException {
        for (int done = 0; done < BATCH; done += tasks) {
            CountDownLatch finished = new CountDownLatch(tasks);
            manager.spawn(() -> queueAll(finished::countDown)).join();
            finished.await();
        }
    }

    private void queueAll(Runnable task) {
        FiberBuilder fiber = manager.fiber();
        for (int priority : order) {
            var _ = fiber.priority(priority).spawn(task);
        }
    }

    @TearDown
    public void tearDown() {
        manager.close();
    }
}
