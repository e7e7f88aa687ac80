package io.fiberboot.testing;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.algorithm.WorkStealing;
import io.fiberboot.fiber.Algorithm;
import io.fiberboot.fiber.AlgorithmFactory;

/** The built-in algorithms, for tests that run over all of them. */
public enum BuiltIn {
    ROUND_ROBIN,
    SHARED_WORK,
    WORK_STEALING;

    public AlgorithmFactory factory() {
        return switch (this) {
            case ROUND_ROBIN -> RoundRobin.factory();
            case SHARED_WORK -> SharedWork.factory();
            case WORK_STEALING -> WorkStealing.factory();
        };
    }

    public Algorithm create() {
        return factory().create(1).getFirst();
    }
}
