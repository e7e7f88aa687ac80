package io.fiberboot.sync;

import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.Launch;
import io.fiberboot.testing.Managers;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FiberSemaphoreTest {
    @RegisterExtension
    final Managers managers = new Managers();

    private final FiberSemaphore semaphore = new FiberSemaphore(0);

    @Test
    void permitsGoToTheHighestPriorityAndNobodyBarges() {
        List<Integer> order = new ArrayList<>();
        try (FiberManager manager = FiberManager.onCurrentThread(new RoundRobin())) {
            for (int priority : List.of(1, 3, 2)) {
                manager.fiber().priority(priority).launch(Launch.DISPATCH).spawn(() -> {
                    semaphore.acquireUninterruptibly();
                    order.add(priority);
                    semaphore.release();
                });
            }
            semaphore.release();
            assertThat(semaphore.tryAcquire()).isFalse();
        }
        assertThat(order).containsExactly(3, 2, 1);
        assertThat(semaphore.availablePermits()).isEqualTo(1);
    }

    @Test
    void anOrdinaryThreadWaitsTimesOutAndIsInterrupted() throws Exception {
        assertThat(semaphore.tryAcquire(1, TimeUnit.MILLISECONDS)).isFalse();
        FiberManager manager = managers.start(RoundRobin.factory(), 1);
        Thread thread = Thread.currentThread();
        Consumer<Runnable> onceWaiting = action -> manager.spawn(() -> {
            eventually().until(() -> semaphore.getQueueLength() == 1);
            action.run();
        });
        onceWaiting.accept(thread::interrupt);
        assertThatThrownBy(semaphore::acquire).isInstanceOf(InterruptedException.class);
        assertThat(semaphore.getQueueLength()).isZero();
        onceWaiting.accept(semaphore::release);
        semaphore.acquire();
    }

    @Test
    void aTimeoutOrAnInterruptThatRacesAReleaseLosesNoPermit() {
        FiberManager manager = managers.start(SharedWork.factory(), 2);
        Random random = new Random(259);
        for (int round = 0; round < 5000; round++) {
            long timeout = random.nextInt(50_000);
            AtomicBoolean acquired = new AtomicBoolean();
            Fiber<?> waiter =
                    manager.spawn(() -> acquired.getAndSet(semaphore.tryAcquire(timeout, TimeUnit.NANOSECONDS)));
            for (int spins = random.nextInt(3000); spins > 0; spins--) {
                Thread.onSpinWait();
            }
            if (random.nextBoolean()) {
                waiter.cancel(true);
            }
            semaphore.release();
            waiter.terminated().join();
            assertThat(semaphore.tryAcquire()).isNotEqualTo(acquired.get());
        }
    }

    @Test
    void aNegativeCountIsRefused() {
        assertThatThrownBy(() -> new FiberSemaphore(-1)).hasMessageContaining("0 or more");
    }
}
