package io.fiberboot.benchmarks.micro;

import org.openjdk.jmh.annotations.Param;

/** One yield among many tasks on one thread. */
public class Yield extends Paced {
    @Param("ROUND_ROBIN")
    public Contenders contender;

    @Param("100")
    public int tasks;

    @Override
    Contender start(Pace pace) throws InterruptedException {
        Contender started = contender.start();
        started.startYielding(tasks, pace);
        return started;
    }
}
