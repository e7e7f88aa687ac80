package io.fiberboot.proof;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.sync.FiberMutex;
import io.fiberboot.sync.FiberSemaphore;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** The locks that the fibers of a {@link ChaosRound} contend for. Each checks that it admits no more than it may. */
final class ChaosLocks {
    private static final int PERMITS = 2;

    private final FiberMutex outer = new FiberMutex();
    private final FiberMutex inner = new FiberMutex();
    private final Condition condition = inner.newCondition();
    private final FiberSemaphore semaphore = new FiberSemaphore(PERMITS);
    private final ReentrantLock jdkLock = new ReentrantLock();
    private final Object monitor = new Object();

    private final Room outerRoom = new Room(1);
    private final Room innerRoom = new Room(1);
    private final Room semaphoreRoom = new Room(PERMITS);
    private final Room jdkRoom = new Room(1);
    private final Room monitorRoom = new Room(1);

    void contend(SplittableRandom random) throws InterruptedException {
        boolean yields = random.nextInt(4) == 0;
        int micros = random.nextInt(100);
        switch (random.nextInt(8)) {
            case 0 -> holding(inner, () -> innerRoom.visit(yields));
            case 1 ->
                holding(outer, () -> {
                    outerRoom.visit(yields);
                    holding(inner, () -> innerRoom.visit(false));
                });
            case 2 -> visitIfFreeWithin(micros, yields);
            case 3 -> signalAndAwait(micros);
            case 4 -> visitWithPermit(yields);
            case 5, 6 -> holding(jdkLock, () -> jdkRoom.visit(yields));
            default -> {
                synchronized (monitor) {
                    monitorRoom.visit(yields);
                }
            }
        }
    }

    void verifyFree() {
        assertThat(outer.tryLock() && inner.tryLock() && jdkLock.tryLock())
                .as("all locks are free")
                .isTrue();
        assertThat(outer.getQueueLength() + inner.getQueueLength() + semaphore.getQueueLength())
                .as("waiters")
                .isZero();
        assertThat(semaphore.availablePermits()).isEqualTo(PERMITS);
    }

    private void visitIfFreeWithin(int micros, boolean yields) throws InterruptedException {
        if (outer.tryLock(micros, MICROSECONDS)) {
            try {
                outerRoom.visit(yields);
            } finally {
                outer.unlock();
            }
        }
    }

    @SuppressWarnings("WaitNotInLoop") // Nothing is awaited but the race between a signal and the timeout.
    private void signalAndAwait(int micros) throws InterruptedException {
        inner.lockInterruptibly();
        try {
            condition.signal();
            condition.await(micros, MICROSECONDS);
            innerRoom.visit(false);
        } finally {
            inner.unlock();
        }
    }

    private void visitWithPermit(boolean yields) throws InterruptedException {
        semaphore.acquire();
        try {
            semaphoreRoom.visit(yields);
        } finally {
            semaphore.release();
        }
    }

    private static void holding(Lock lock, Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }

    private record Room(int seats, AtomicInteger inside) {
        Room(int seats) {
            this(seats, new AtomicInteger());
        }

        void visit(boolean yields) {
            int present = inside.incrementAndGet();
            if (yields) {
                ThisFiber.yieldNow();
            }
            inside.decrementAndGet();
            if (present > seats) {
                throw new AssertionError(present + " fibers hold a lock that admits " + seats);
            }
        }
    }
}
