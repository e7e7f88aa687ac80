package io.fiberboot.benchmarks.service;

import io.fiberboot.benchmarks.trial.Connection;
import io.fiberboot.benchmarks.trial.Trial;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/** Clients that each send one request after another. One that is refused comes back after about a second. */
public final class Clients {
    private final LongAdder served = new LongAdder();
    private final List<Thread> threads;
    private volatile boolean running = true;

    public Clients(int count, int port, String path) {
        this(count, port, List.of(path));
    }

    /** Starts the clients over a fifth of a second, so that they do not overflow the server's backlog of connections. */
    public Clients(int count, int port, List<String> paths) {
        threads = IntStream.range(0, count)
                .mapToObj(index -> Thread.startVirtualThread(Trial.orDie(() -> {
                    Thread.sleep(index * 200L / count);
                    run(new Connection(port), paths, new SplittableRandom(index));
                })))
                .toList();
    }

    private void run(Connection connection, List<String> paths, SplittableRandom random) throws InterruptedException {
        while (running) {
            if (connection.get(paths.get(random.nextInt(paths.size()))) == 200) {
                served.increment();
            } else {
                for (int pause = random.nextInt(10, 31); pause > 0 && running; pause--) {
                    Thread.sleep(50);
                }
            }
        }
        connection.close();
    }

    double servedPerSecond(Duration leadIn, Duration window) throws InterruptedException {
        Thread.sleep(leadIn);
        long start = System.nanoTime();
        long before = served.sum();
        Thread.sleep(window);
        return (served.sum() - before) * 1e9 / (System.nanoTime() - start);
    }

    /** Returns the requests served a second, and stops. It is an error if none was ever served. */
    public double finish(Duration leadIn, Duration window) throws InterruptedException {
        double rate = servedPerSecond(leadIn, window);
        stop();
        if (served.sum() == 0) {
            throw new IllegalStateException("The service answered no request with 200");
        }
        return rate;
    }

    void stop() throws InterruptedException {
        running = false;
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
