package io.fiberboot.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.fiberboot.fiber.Fiber;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

/** Finds out what those who hold connections are waiting for. Nothing here blocks. */
final class Holders {
    private static final int MOST_NAMED = 3;

    private enum Activity {
        NESTING(
                "is waiting for another, as REQUIRES_NEW does",
                " Enlarge the pool, or let fewer such calls run at once."),
        JOINING(
                "is waiting for a future",
                " If that is a call which needs a connection too, it cannot finish. A web request keeps its connection"
                        + " from its first query on while spring.jpa.open-in-view is true: set that to false, and join"
                        + " outside of transactions."),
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

    private Holders() {}

    /** Returns the fibers that a holder cannot finish without, through any number of joins. */
    static Set<Fiber<?>> fibersAwaitedBy(List<Claim> holders) {
        Deque<Fiber<?>> pending = new ArrayDeque<>();
        for (Claim holder : holders) {
            if (holder.isFiber) {
                requireNonNull(holder.context).fiber().ifPresent(fiber -> pending.addAll(fiber.needs()));
            }
        }
        Set<Fiber<?>> awaited = new HashSet<>();
        for (Fiber<?> next = pending.poll(); next != null; next = pending.poll()) {
            if (awaited.add(next)) {
                pending.addAll(next.needs());
            }
        }
        return awaited;
    }

    /** Says what the holders are doing and, where that is a likely cause of a timeout, how to cure it. */
    static String describe(List<Claim> holders, Iterable<Claim> nestedWaiters) {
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
                .collect(joining());
    }

    private static Activity activityOf(Claim holder, Set<Thread> nesting) {
        if (holder.executing) {
            return Activity.EXECUTING;
        } else if (nesting.contains(holder.thread)) {
            return Activity.NESTING;
        } else if (!holder.thread.isAlive()) {
            return Activity.ENDED;
        }
        // What a thread parks on in CompletableFuture.join is a Future too.
        return LockSupport.getBlocker(holder.thread) instanceof Future<?> ? Activity.JOINING : Activity.OTHER;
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
