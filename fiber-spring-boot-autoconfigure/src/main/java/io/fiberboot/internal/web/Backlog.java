package io.fiberboot.internal.web;

import java.util.ArrayList;
import java.util.List;

/**
 * Decides whether the waiting requests of one route, priority and tenant go newest first. In order of arrival, a line
 * that is longer than its callers' patience has each request start just as its caller leaves, and so serves nobody.
 *
 * <p>It takes the callers' own word for that, and has no delay to be tuned. It is told of its requests in rounds, and
 * is dropped when none of them waits.
 */
final class Backlog {
    /** Even at half the longest wait, one client that tries again and again counts for less: 1 / (1 - e^-0.5) = 2.54. */
    private static final double FEWEST_GIVING_UP = 3;

    private static final double MOST_SERVED_FOR_EACH = 8;

    /** Whoever has waited so many times as long as those who gave up is of another kind, and will wait for its turn. */
    private static final int PATIENT = 2;

    // These two fade over the time that a caller waits.
    private double gaveUp;
    private double served;

    /** How long those who gave up had waited, on average. */
    private double patienceNanos;

    private boolean isNewestFirst;

    // The present round.
    private final List<Long> agesAtGivingUp = new ArrayList<>();
    private long longestWaitNanos;
    private boolean hasWaiters;

    /** Takes false for a request whose caller has given up. */
    void waiting(long ageNanos, boolean hasCaller) {
        hasWaiters = true;
        if (hasCaller) {
            longestWaitNanos = Math.max(longestWaitNanos, ageNanos);
        }
    }

    void gaveUp(long ageNanos) {
        agesAtGivingUp.add(ageNanos);
    }

    void served() {
        served++;
    }

    /** Ends a round that has taken so long. Returns false if nobody waits. */
    boolean endRound(long nanos) {
        for (long age : agesAtGivingUp) {
            // One who leaves far from the head of the line is impatient, which says nothing about the others.
            if (age * PATIENT >= longestWaitNanos) {
                gaveUp++;
                patienceNanos += (age - patienceNanos) / gaveUp;
            }
        }
        if (longestWaitNanos > PATIENT * patienceNanos) {
            isNewestFirst = false; // Or newer requests could starve it for ever.
        } else if (gaveUp >= FEWEST_GIVING_UP && gaveUp * MOST_SERVED_FOR_EACH >= served) {
            isNewestFirst = true;
        }
        double kept = Math.exp((double) -nanos / Math.max((double) longestWaitNanos, patienceNanos + 1));
        gaveUp *= kept;
        served *= kept;

        boolean goesOn = hasWaiters;
        agesAtGivingUp.clear();
        longestWaitNanos = 0;
        hasWaiters = false;
        return goesOn;
    }

    boolean isNewestFirst() {
        return isNewestFirst;
    }
}
