package io.fiberboot.internal.concurrent;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Which carriers are idle. A carrier announces itself and then looks for work once more; a waker publishes work and
 * then claims a carrier. In any other order both can miss:
 *
 * <pre>
 * carrier: finds no work           waker: publishes, sees nobody idle
 * carrier: announces, and waits for ever
 * </pre>
 */
public final class IdleCarriers {
    private final AtomicIntegerArray idle;
    private final AtomicInteger count = new AtomicInteger();

    public IdleCarriers(int carriers) {
        idle = new AtomicIntegerArray(carriers);
    }

    public void announce(int carrier) {
        count.incrementAndGet();
        idle.set(carrier, 1);
    }

    /** Takes a carrier out of the idle set. Of those who try, the one who gets true must see that it wakes. */
    public boolean claim(int carrier) {
        if (!isIdle(carrier) || !idle.compareAndSet(carrier, 1, 0)) {
            return false;
        }
        count.decrementAndGet();
        return true;
    }

    /** Claims some idle carrier and returns its index, or returns -1. */
    public int claimAny() {
        if (any()) {
            for (int carrier = 0; carrier < idle.length(); carrier++) {
                if (claim(carrier)) {
                    return carrier;
                }
            }
        }
        return -1;
    }

    public boolean isIdle(int carrier) {
        return idle.get(carrier) == 1;
    }

    public boolean any() {
        return count.get() > 0;
    }
}
