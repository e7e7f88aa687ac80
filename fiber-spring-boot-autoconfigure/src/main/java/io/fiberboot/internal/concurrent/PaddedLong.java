package io.fiberboot.internal.concurrent;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * A long with a cache line to itself. A field that one thread writes all the time would otherwise cost every other
 * thread a cache miss for reading whatever happens to lie beside it.
 */
@SuppressWarnings("UnusedVariable") // The padding.
public final class PaddedLong {
    private static final VarHandle VALUE = Handles.find(MethodHandles.lookup(), "value", long.class);

    // The JVM keeps fields of one size in the order of their declaration.
    private long before1, before2, before3, before4, before5, before6;
    private volatile long value;
    private long after1, after2, after3, after4, after5, after6, after7;

    public long get() {
        return value;
    }

    /** For the thread that wrote last. */
    public long getPlain() {
        return (long) VALUE.get(this);
    }

    public void setRelease(long next) {
        VALUE.setRelease(this, next);
    }

    public boolean compareAndSet(long expected, long next) {
        return VALUE.compareAndSet(this, expected, next);
    }

    public long incrementAndGet() {
        return (long) VALUE.getAndAdd(this, 1L) + 1;
    }
}
