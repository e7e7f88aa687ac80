package io.fiberboot.fiber;

/** Where a fiber is, named for who holds it. */
public enum FiberState {
    /** Accepted, and held back by its group or by the event that it is deferred until. */
    ADMITTING,
    /** On its way to the algorithm. */
    INBOX,
    /** With the algorithm, waiting to be picked. */
    READY,
    /** On a carrier. */
    RUNNING,
    /** Held by whatever will wake it. */
    BLOCKED,
    /** Its body has returned, or never will start. */
    ENDED
}
