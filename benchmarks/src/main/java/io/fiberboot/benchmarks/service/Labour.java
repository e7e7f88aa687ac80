package io.fiberboot.benchmarks.service;

import io.fiberboot.benchmarks.trial.Cpu;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;

/** The costly work of a service, which the load can cut short so that one cell's backlog does not delay the next. */
public final class Labour {
    private final JdbcTemplate jdbc;
    private final LongAdder burntMillis = new LongAdder();
    private final LongAdder dropped = new LongAdder();
    private volatile long stalledUntil = System.nanoTime();
    private volatile @Nullable Bulkhead bulkhead;
    private volatile boolean dropping;

    Labour(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    /** Takes the size of the bulkhead, or 0 for none, and how long callers wait for it. */
    void resume(int places, Duration patience) {
        BulkheadConfig.Builder waiting = BulkheadConfig.custom().maxWaitDuration(patience);
        bulkhead = places == 0
                ? null
                : Bulkhead.of("bulk", waiting.maxConcurrentCalls(places).build());
        dropping = false;
    }

    void drop() {
        dropping = true;
    }

    /** Keeps every query from ending before this time is up. */
    void stall(Duration time) {
        stalledUntil = System.nanoTime() + time.toNanos();
    }

    private boolean drops() {
        if (dropping) {
            dropped.increment();
        }
        return dropping;
    }

    public String inBulkhead(Callable<String> work) throws Exception {
        Bulkhead limit = bulkhead;
        Callable<String> unlessDropped = () -> drops() ? "dropped" : work.call();
        return limit == null ? unlessDropped.call() : limit.executeCallable(unlessDropped);
    }

    public String compute(int millis) {
        for (int done = 0; done < millis && !dropping; done++) {
            Cpu.burn(1_000);
            burntMillis.increment();
        }
        return "done";
    }

    /** Looks whether to drop only once it has the connection, as the backlog waits for that. */
    public String holdConnection(int millis) {
        jdbc.query("select pg_sleep(?)", statement -> statement.setDouble(1, drops() ? 0 : seconds(millis)), _ -> {});
        return "done";
    }

    private double seconds(int millis) {
        return Math.max(millis / 1e3, (stalledUntil - System.nanoTime()) / 1e9);
    }

    public String sleep(int millis) throws InterruptedException {
        Thread.sleep(drops() ? 0 : millis);
        return "done";
    }

    long dropped() {
        return dropped.sum();
    }

    long burntMillis() {
        return burntMillis.sum();
    }
}
