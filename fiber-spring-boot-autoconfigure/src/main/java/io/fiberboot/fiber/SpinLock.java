package io.fiberboot.fiber;

import io.fiberboot.internal.concurrent.BasicSpinLock;

/**
 * The lock for a {@link WaitQueue} or an algorithm's shared queue. Unlike a JDK lock it wakes no successor that an
 * algorithm could starve. It is not reentrant and has no conditions, and its holder must not block.
 */
public final class SpinLock extends BasicSpinLock {
    /** Creates a free lock. */
    public SpinLock() {}
}
