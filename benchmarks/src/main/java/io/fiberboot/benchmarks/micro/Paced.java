package io.fiberboot.benchmarks.micro;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A benchmark of tasks that run from the start of the trial to its end. */
@State(Scope.Benchmark)
public abstract class Paced {
    private final Pace pace = new Pace();
    private Contender running;

    /** Starts the tasks, and returns what they run on. */
    abstract Contender start(Pace pace) throws InterruptedException;

    @Setup
    public void setUp() throws InterruptedException {
        running = start(pace);
    }

    @Setup(Level.Iteration)
    public void align() throws InterruptedException {
        pace.align();
    }

    @Benchmark
    @OperationsPerInvocation(Pace.BATCH)
    public void operation() throws InterruptedException {
        pace.awaitBatch();
    }

    @TearDown
    public void tearDown() {
        pace.stop();
        running.close();
    }
}
