package io.fiberboot.sample.race;

import io.fiberboot.sample.orders.Workload;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** One contender's turn: a fixed number of exports is kept in flight, while quotes arrive at a fixed rate. */
final class Round {
    private static final Duration QUOTE_INTERVAL = Duration.ofMillis(20);
    private static final int PRODUCTS = 4;
    private static final int CUSTOMERS = 5;

    private final Contender contender;
    private final Workload workload;
    private final int exportsInFlight;
    private final long length;
    private final long start = System.nanoTime();
    private final Measurements measurements = new Measurements();
    private final Set<CompletableFuture<?>> quotes = ConcurrentHashMap.newKeySet();
    private final Set<CompletableFuture<?>> exports = ConcurrentHashMap.newKeySet();
    private volatile long loadEnded = Long.MAX_VALUE;
    private int calls;

    /** Starts the clock. */
    Round(Contender contender, Workload workload, int exportsInFlight, Duration length) {
        this.contender = contender;
        this.workload = workload;
        this.exportsInFlight = exportsInFlight;
        this.length = length.toNanos();
    }

    /** Applies the load until the time is up, and returns when no call is left. Only a stop abandons exports. */
    void run(BooleanSupplier stopped) throws InterruptedException {
        try {
            for (long due = 0; due < length && !stopped.getAsBoolean(); due += QUOTE_INTERVAL.toNanos()) {
                sendQuote(due);
                for (int missing = exportsInFlight - exports.size(); missing > 0; missing--) {
                    sendExport();
                }
                Thread.sleep(Duration.ofNanos(due - elapsed()).plus(QUOTE_INTERVAL));
            }
        } finally {
            loadEnded = Math.min(length, elapsed());
        }
        while (unfinished() > 0) {
            if (stopped.getAsBoolean()) {
                exports.forEach(contender::abandon);
            }
            Thread.sleep(QUOTE_INTERVAL);
        }
    }

    boolean isWindingDown() {
        return loadEnded != Long.MAX_VALUE;
    }

    int unfinished() {
        return quotes.size() + exports.size();
    }

    /** Returns for how long the load has been applied. */
    Duration loadedFor() {
        return Duration.ofNanos(Math.min(Math.min(length, loadEnded), elapsed()));
    }

    /** Sums up the round so far, or only its beginning if it has lasted for longer than {@code atMost}. */
    Measurements.Summary summary(Duration atMost) {
        return measurements.summarize(Math.min(loadedFor().toNanos(), atMost.toNanos()), elapsed());
    }

    private void sendQuote(long due) throws InterruptedException {
        Measurements.Timing timing = measurements.quoteDueAt(due);
        follow(contender.quote(calls++ % PRODUCTS + 1), quotes, _ -> timing.answeredAt(elapsed()));
    }

    private void sendExport() throws InterruptedException {
        follow(contender.export(calls++ % CUSTOMERS + 1, workload), exports, succeeded -> {
            if (succeeded) {
                measurements.exportEndedAt(elapsed());
            }
        });
    }

    @SuppressWarnings("UndefinedEquals") // A call is known by its identity.
    private void follow(CompletableFuture<?> call, Set<CompletableFuture<?>> inFlight, Consumer<Boolean> ended) {
        inFlight.add(call);
        var _ = call.whenComplete((_, failure) -> {
            ended.accept(failure == null);
            if (failure != null && !call.isCancelled()) {
                measurements.callFailed();
            }
            inFlight.remove(call);
        });
    }

    private long elapsed() {
        return System.nanoTime() - start;
    }
}
