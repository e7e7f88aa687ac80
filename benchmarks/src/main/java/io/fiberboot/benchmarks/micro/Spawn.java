package io.fiberboot.benchmarks.micro;

import java.util.concurrent.CountDownLatch;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A platform thread starts empty tasks and waits for them all. */
@State(Scope.Benchmark)
public class Spawn {
    private static final int BATCH = 10_000;

    @Param("ROUND_ROBIN")
    public Contenders contender;

    private Contender running;

    @Setup
    public void setUp() {
        running = contender.start();
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void operation() throws InterruptedException {
        CountDownLatch finished = new CountDownLatch(BATCH);
        Runnable task = finished::countDown;
        for (int i = 0; i < BATCH; i++) {
            running.execute(task);
        }
        finished.await();
    }

    @TearDown
    public void tearDown() {
        running.close();
    }
}
