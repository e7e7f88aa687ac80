package io.fiberboot.benchmarks.trial;

import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.ObjLongConsumer;

/** Clients that arrive at a fixed rate, however slow the answers. Each takes a connection that is free, or a new one. */
public final class Arrivals {
    private final int port;
    private final ObjLongConsumer<Connection> client;
    private final Deque<Connection> free = new ConcurrentLinkedDeque<>();
    private final List<Thread> threads = new ArrayList<>();

    /** The client gets a connection, and the time at which it was due. */
    public Arrivals(int port, ObjLongConsumer<Connection> client) {
        this.port = port;
        this.client = client;
    }

    /** Takes times of {@link System#nanoTime}, and returns at the second. */
    public void send(double perSecond, long from, long to) {
        for (long next = from; next - to < 0; next += (long) (1e9 / perSecond)) {
            long due = next;
            Trial.sleepUntil(due);
            threads.add(Thread.startVirtualThread(Trial.orDie(() -> arrive(due))));
        }
        Trial.sleepUntil(to);
    }

    private void arrive(long due) {
        Connection idle = free.poll();
        Connection connection = idle != null ? idle : new Connection(port);
        client.accept(connection, due);
        free.push(connection);
    }

    /** Waits until every client is done. */
    public void await() throws InterruptedException {
        for (Thread thread : threads) {
            thread.join();
        }
        free.forEach(Connection::close);
    }

    /** Makes those that still wait close their connections. */
    public void abandon() throws InterruptedException {
        threads.forEach(Thread::interrupt);
        await();
    }
}
