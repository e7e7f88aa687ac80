package io.fiberboot.fiber;

/** What a {@link FiberContext} stands for. A context may be of several types. */
public enum ContextType {
    /** The own stack of a thread that is not a fiber. */
    MAIN,
    /** A carrier's loop, which is active while an algorithm is called. */
    DISPATCHER,
    /** A fiber. */
    WORKER,
    /** A context that never leaves its thread: a main context, a dispatcher, or a worker that was spawned pinned. */
    PINNED
}
