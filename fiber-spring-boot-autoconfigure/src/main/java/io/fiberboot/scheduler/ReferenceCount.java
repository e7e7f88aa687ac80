package io.fiberboot.scheduler;

import io.fiberboot.fiber.SpinLock;

/**
 * The references to a scheduler. Attachments are counted apart from the others, so that a release cannot use up one
 * that a detach will want. The callbacks run under the lock, which keeps them in the order of the counts.
 */
final class ReferenceCount {
    /** How a reference was taken, and so how it must be given back. */
    enum Kind {
        OWNED,
        ATTACHED
    }

    /** What {@link #acquire} and {@link #release} return when they change nothing. */
    static final int REFUSED = -1;

    private final SpinLock lock = new SpinLock();
    private final Runnable reachedZero;
    private final Runnable leftZero;
    private int owned;
    private int attached;

    ReferenceCount(Kind first, Runnable reachedZero, Runnable leftZero) {
        add(first, 1);
        this.reachedZero = reachedZero;
        this.leftZero = leftZero;
    }

    /** Adds a reference and returns the count. At zero that is refused unless the caller may revive. */
    int acquire(Kind kind, boolean mayRevive) {
        lock.lock();
        try {
            if (total() == 0) {
                if (!mayRevive) {
                    return REFUSED;
                }
                leftZero.run();
            }
            add(kind, 1);
            return total();
        } finally {
            lock.unlock();
        }
    }

    /** Removes a reference and returns the count. That is refused if there is none of the kind. */
    int release(Kind kind) {
        lock.lock();
        try {
            if ((kind == Kind.OWNED ? owned : attached) == 0) {
                return REFUSED;
            }
            add(kind, -1);
            if (total() == 0) {
                reachedZero.run();
            }
            return total();
        } finally {
            lock.unlock();
        }
    }

    boolean isZero() {
        lock.lock();
        try {
            return total() == 0;
        } finally {
            lock.unlock();
        }
    }

    private int total() {
        return owned + attached;
    }

    private void add(Kind kind, int difference) {
        switch (kind) {
            case OWNED -> owned += difference;
            case ATTACHED -> attached += difference;
        }
    }
}
