package io.fiberboot.benchmarks.micro;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.algorithm.WorkStealing;
import io.fiberboot.benchmarks.trial.Trial;
import io.fiberboot.fiber.AlgorithmFactory;
import io.fiberboot.fiber.FiberManager;

/** The contenders that run on the JVM. */
public enum Contenders {
    ROUND_ROBIN,
    SHARED_WORK,
    WORK_STEALING,
    VIRTUAL_THREADS,
    BARE_EXECUTOR,
    KOTLIN;

    /** Starts this contender with the trial's number of threads. */
    public Contender start() {
        return start(Order.POST);
    }

    Contender start(Order order) {
        return switch (this) {
            case ROUND_ROBIN -> new Fibers(manager(RoundRobin.factory()), order);
            case SHARED_WORK -> new Fibers(manager(SharedWork.factory()), order);
            case WORK_STEALING -> new Fibers(manager(WorkStealing.factory()), order);
            case VIRTUAL_THREADS -> new VirtualThreads();
            case BARE_EXECUTOR -> new BareExecutor();
            case KOTLIN -> new Coroutines();
        };
    }

    /** Starts a manager with the default settings, but room for a whole Skynet tree. */
    static FiberManager manager(AlgorithmFactory algorithm) {
        return FiberManager.builder(algorithm)
                .threads(Trial.threads())
                .capacity(2_000_000)
                .build();
    }
}
