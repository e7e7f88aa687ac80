package io.fiberboot.benchmarks.micro;

import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.Launch;

/** The order in which fibers walk a tree. */
public enum Order {
    /** The parent goes on: breadth first. */
    POST,
    /** The child runs at once. */
    DISPATCH,
    /** The parent goes on, and a deeper fiber has a higher priority: depth first. */
    DEPTH;

    FiberBuilder configure(FiberBuilder fiber, int depth) {
        return switch (this) {
            case POST -> fiber;
            case DISPATCH -> fiber.launch(Launch.DISPATCH);
            case DEPTH -> fiber.priority(depth);
        };
    }
}
