package io.fiberboot.benchmarks.service;

import io.fiberboot.benchmarks.trial.Connection;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** Calls of one path, each on a connection that is free, however slow the answers. Each is timed from when it was due. */
final class TimedCalls {
    private static final ExecutorService THREADS = Executors.newCachedThreadPool();

    final LongAdder errors = new LongAdder();

    private final Histogram latencies = new ConcurrentHistogram(TimeUnit.MINUTES.toNanos(10), 3);
    private final Deque<Connection> free = new ConcurrentLinkedDeque<>();
    private final Semaphore answered = new Semaphore(0);
    private final int port;
    private final String path;
    private int made;

    TimedCalls(int port, String path) {
        this.port = port;
        this.path = path;
    }

    void call(long due, boolean counts) {
        made++;
        THREADS.execute(() -> {
            Connection idle = free.poll();
            Connection connection = idle != null ? idle : new Connection(port);
            int status = connection.get(path);
            if (counts && status == 200) {
                latencies.recordValue(System.nanoTime() - due);
            } else if (counts) {
                errors.increment();
            }
            free.push(connection);
            answered.release();
        });
    }

    /** Waits until all calls so far have their answers, or the time is up. */
    void awaitAnswers(Duration patience) throws InterruptedException {
        if (answered.tryAcquire(made, patience.toNanos(), TimeUnit.NANOSECONDS)) {
            made = 0;
            free.forEach(Connection::close);
        }
    }

    double millisAt(double percentile) {
        return latencies.getValueAtPercentile(percentile) / 1e6;
    }
}
