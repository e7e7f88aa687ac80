package io.fiberboot.jdbc;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

/** Finds out what those who hold connections are waiting for. Nothing here blocks. */
final class HolderReport {
    private static final int MOST_NAMED = 3;

    private static final String OPEN_IN_VIEW =
            " While spring.jpa.open-in-view is true, a web request keeps its connection from its first query on, also if it joins or returns a future. Set that to false.";

    private enum Activity {
        NESTING(
                "is waiting for another, as REQUIRES_NEW does",
                " Enlarge the pool, or let fewer such calls run at once."),
        JOINING(
                "is waiting for a future",
                " If that is a call which needs a connection too, it cannot finish: join outside of transactions."),
        ENDED("has ended without closing it", " Close each connection, with try-with-resources."),
        EXECUTING("is running a statement", ""),
        OTHER("is doing something else", "");

        final String words;
        final String cure;

        Activity(String words, String cure) {
            this.words = words;
            this.cure = cure;
        }
    }

    private HolderReport() {}

    static boolean isJoining(Claim holder) {
        // What a thread parks on in CompletableFuture.join is a Future too.
        return !holder.executing && LockSupport.getBlocker(holder.thread) instanceof Future<?>;
    }

    /** Says what the holders are doing and, where that is a likely cause of a timeout, how to cure it. */
    static String of(List<Claim> holders, Iterable<Claim> nestedWaiters) {
        Set<Thread> nesting = new HashSet<>();
        nestedWaiters.forEach(claim -> nesting.add(claim.thread));
        Map<Activity, List<Thread>> threads = new EnumMap<>(Activity.class);
        for (Claim holder : holders) {
            if (holder.connection != null) {
                threads.computeIfAbsent(activityOf(holder, nesting), _ -> new ArrayList<>())
                        .add(holder.thread);
            }
        }
        return threads.entrySet().stream()
                        .map(group -> " Connections held by a caller that %s: %d (%s).%s"
                                .formatted(
                                        group.getKey().words,
                                        group.getValue().size(),
                                        names(group.getValue()),
                                        group.getKey().cure))
                        .collect(joining())
                + (holders.stream().anyMatch(HolderReport::mayBeAnIdleRequest) ? OPEN_IN_VIEW : "");
    }

    private static boolean mayBeAnIdleRequest(Claim holder) {
        boolean mayBeARequest = !holder.isFiber || holder.isRequest;
        return mayBeARequest && !holder.executing && holder.connection != null;
    }

    private static Activity activityOf(Claim holder, Set<Thread> nesting) {
        if (holder.executing) {
            return Activity.EXECUTING;
        } else if (nesting.contains(holder.thread)) {
            return Activity.NESTING;
        } else if (!holder.thread.isAlive()) {
            return Activity.ENDED;
        }
        return isJoining(holder) ? Activity.JOINING : Activity.OTHER;
    }

    private static String names(List<Thread> threads) {
        String more = threads.size() > MOST_NAMED ? " and others" : "";
        return threads.stream()
                        .limit(MOST_NAMED)
                        .map(thread -> thread.getName().isEmpty() ? "#" + thread.threadId() : thread.getName())
                        .collect(joining(", "))
                + more;
    }
}
