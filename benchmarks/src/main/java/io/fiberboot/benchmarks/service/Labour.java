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
    private volatile @Nullable Bulkhead bulkhead;
    private volatile boolean dropping;

    Labour(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    /** Takes the size of the bulkhead, or 0 for none, and how long callers wait for it. */
    public void resume(int places, Duration patience) {
        BulkheadConfig.Builder waiting = BulkheadConfig.custom().maxWaitDuration(patience);
        bulkhead = places == 0
                ? null
                : Bulkhead.of("bulk", waiting.maxConcurrentCalls(places).build());
        dropping = false;
    }

    public void drop() {
        dropping = true;
    }

    public String inBulkhead(Callable<String> work) throws Exception {
        Bulkhead limit = bulkhead;
        Callable<String> unlessDropped = () -> dropping ? "dropped" : work.call();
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
        jdbc.query("select pg_sleep(?)", statement -> statement.setDouble(1, dropping ? 0 : millis / 1e3), _ -> {});
        return "done";
    }

    public String sleep(int millis) throws InterruptedException {
        Thread.sleep(dropping ? 0 : millis);
        return "done";
    }

    long burntMillis() {
        return burntMillis.sum();
    }
}
