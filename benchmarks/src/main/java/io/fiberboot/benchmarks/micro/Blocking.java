package io.fiberboot.benchmarks.micro;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;

/** The work as blocking code, which fibers and virtual threads run unchanged. */
abstract class Blocking implements Contender {
    private volatile int turn;

    abstract Future<Long> fork(int depth, Callable<Long> body);

    @SuppressWarnings("ThreadPriorityCheck") // The yield is what is measured.
    void yieldNow() {
        Thread.yield();
    }

    @Override
    public void startYielding(int tasks, Pace pace) throws InterruptedException {
        CountDownLatch started = new CountDownLatch(tasks);
        Runnable task = () -> {
            started.countDown();
            while (pace.tick()) {
                yieldNow();
            }
        };
        // From inside, because the JDK's scheduler can leave outside work waiting while its own tasks yield.
        execute(() -> {
            for (int i = 0; i < tasks; i++) {
                execute(task);
            }
        });
        started.await();
    }

    @Override
    public void startWakingEachOther(Pace pace) {
        AtomicReferenceArray<Thread> players = new AtomicReferenceArray<>(2);
        execute(() -> play(0, players, pace));
        execute(() -> play(1, players, pace));
    }

    private void play(int self, AtomicReferenceArray<Thread> players, Pace pace) {
        players.set(self, Thread.currentThread());
        boolean running = true;
        while (running) {
            while (turn != self) {
                LockSupport.park();
            }
            running = pace.tick();
            turn = 1 - self;
            LockSupport.unpark(players.get(1 - self));
        }
    }

    @Override
    public void startParked(CountDownLatch parking) {
        execute(() -> {
            parking.countDown();
            while (!Thread.interrupted()) {
                LockSupport.park();
            }
        });
    }

    @Override
    public long skynet(int leaves) throws Exception {
        return fork(0, () -> sum(0, leaves, 0)).get();
    }

    private long sum(long first, int leaves, int depth) throws Exception {
        if (leaves == 1) {
            return first;
        }
        int share = leaves / 10;
        List<Future<Long>> children = new ArrayList<>(10);
        for (long i = 0; i < 10; i++) {
            long from = first + i * share;
            children.add(fork(depth + 1, () -> sum(from, share, depth + 1)));
        }
        long sum = 0;
        for (Future<Long> child : children) {
            sum += child.get();
        }
        return sum;
    }
}
