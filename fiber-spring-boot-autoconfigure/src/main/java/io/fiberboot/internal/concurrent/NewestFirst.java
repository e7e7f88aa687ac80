package io.fiberboot.internal.concurrent;

import java.util.SequencedSet;
import java.util.function.Function;

/**
 * Chooses among waiters of which some may be requests whose callers are giving up. In order of arrival each of those would
 * start just before its caller leaves, so the newest takes the oldest one's turn.
 */
public final class NewestFirst {
    /** The oldest may stay for long, so one turn in this many goes to the other work behind it. */
    private static final int OTHERS_SHARE = 16;

    private NewestFirst() {}

    /**
     * Returns the waiter whose turn it is, and changes nothing.
     *
     * @param waiters in order of arrival, and not empty
     * @param turn a count of the choices so far
     */
    public static <T> T choose(SequencedSet<T> waiters, Function<? super T, CallAttributes> attributes, long turn) {
        T oldest = waiters.getFirst();
        CallAttributes first = attributes.apply(oldest);
        if (!first.yieldsToNewer()) {
            return oldest;
        }
        if (turn % OTHERS_SHARE == OTHERS_SHARE - 1) {
            for (T waiter : waiters) {
                if (!isAlike(attributes.apply(waiter), first)) {
                    return waiter;
                }
            }
        }
        for (T waiter : waiters.reversed()) {
            if (isAlike(attributes.apply(waiter), first)) {
                return waiter;
            }
        }
        return oldest;
    }

    private static boolean isAlike(CallAttributes one, CallAttributes request) {
        return one.isRequest() && one.route() == request.route();
    }
}
