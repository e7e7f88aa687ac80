package io.fiberboot.jdbc;

import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Sets connections aside for callers that need another while they hold one: one for each level that has lately been
 * seen. Otherwise all holders could be waiting for one more. It is not thread-safe.
 */
final class Nesting {
    /** How long connections stay set aside after a fiber has made a nested claim. */
    static final long MEMORY = TimeUnit.MINUTES.toNanos(1);

    private final WaitingLine nestedWaiters;
    private long rememberedUntil;
    private int deepest;

    Nesting(WaitingLine nestedWaiters, long now) {
        this.nestedWaiters = nestedWaiters;
        this.rememberedUntil = now;
    }

    /** Takes note of a nested claim that is in no line. A plain thread's counts only while it waits. */
    void saw(Claim claim, long now) {
        deepest = Math.max(levels(now), claim.depth);
        if (claim.isFiber) {
            rememberedUntil = now + MEMORY;
        }
    }

    void forget(long now) {
        rememberedUntil = now;
    }

    /** Returns how many connections are set aside. */
    int levels(long now) {
        return now - rememberedUntil < 0 || !nestedWaiters.isEmpty() ? deepest : 0;
    }

    /** Tells whether each deeper level would still have its connection if the claim got one. */
    boolean leavesRoom(Claim claim, List<Claim> granted, int poolSize, long now) {
        int levels = Math.min(levels(now), poolSize - 1);
        for (int level = claim.depth; level < levels; level++) {
            int held = 0;
            for (Claim holder : granted) {
                held += holder.depth <= level ? 1 : 0;
            }
            if (held >= poolSize - (levels - level)) {
                return false;
            }
        }
        return true;
    }
}
