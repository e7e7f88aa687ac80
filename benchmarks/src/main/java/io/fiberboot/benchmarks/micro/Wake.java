package io.fiberboot.benchmarks.micro;

import org.openjdk.jmh.annotations.Param;

/** One task wakes another and waits, on one thread. */
public class Wake extends Paced {
    @Param("ROUND_ROBIN")
    public Contenders contender;

    @Override
    Contender start(Pace pace) {
        Contender started = contender.start();
        started.startWakingEachOther(pace);
        return started;
    }
}
