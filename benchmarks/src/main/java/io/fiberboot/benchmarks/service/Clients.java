package io.fiberboot.benchmarks.service;

import io.fiberboot.benchmarks.trial.Connection;
import io.fiberboot.benchmarks.trial.Trial;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/** Clients that each send one request after another. One that is refused comes back after about a second. */
final class Clients {
    private final LongAdder served = new LongAdder();
    private final List<Thread> threads;
    private volatile boolean running = true;
    private long servedBefore;
    private long countingSince;

    /** Starts the clients over a fifth of a second, so that they do not overflow the server's backlog of connections. */
    Clients(int count, int port, String path) {
        threads = IntStream.range(0, count)
                .mapToObj(index -> Thread.startVirtualThread(Trial.orDie(() -> {
                    Thread.sleep(index * 200L / count);
                    run(new Connection(port), path, new SplittableRandom(index));
                })))
                .toList();
    }

    private void run(Connection connection, String path, SplittableRandom random) throws InterruptedException {
        while (running) {
            if (connection.get(path) == 200) {
                served.increment();
            } else {
                for (int pause = random.nextInt(10, 31); pause > 0 && running; pause--) {
                    Thread.sleep(50);
                }
            }
        }
        connection.close();
    }

    void beginWindow() {
        countingSince = System.nanoTime();
        servedBefore = served.sum();
    }

    double servedPerSecond() {
        return (served.sum() - servedBefore) / ((System.nanoTime() - countingSince) / 1e9);
    }

    void stop() throws InterruptedException {
        running = false;
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
