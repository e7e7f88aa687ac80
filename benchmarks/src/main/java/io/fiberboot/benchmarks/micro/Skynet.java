package io.fiberboot.benchmarks.micro;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A tree of tasks with a million leaves, in which each node joins its ten children. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
public class Skynet {
    private static final int LEAVES = 1_000_000;

    @Param("WORK_STEALING")
    public Contenders contender;

    @Param("POST")
    public Order order;

    private Contender running;

    @Setup
    public void setUp() {
        running = contender.start(order);
    }

    @Benchmark
    public void operation() throws Exception {
        long sum = running.skynet(LEAVES);
        if (sum != LEAVES * (LEAVES - 1L) / 2) {
            throw new IllegalStateException(contender + " summed the leaves to " + sum);
        }
    }

    @TearDown
    public void tearDown() {
        running.close();
    }
}
