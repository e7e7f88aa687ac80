package io.fiberboot.scheduler;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.ModelCarriers;
import io.fiberboot.scheduler.AdmissionQueue.Offer;
import io.fiberboot.testing.ModelCheck;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class AdmissionQueueModelCheck extends ModelCheck {
    @Test
    void everyAcceptedFiberGetsThePermitInTurn() {
        explore(() -> {
            ModelCarriers model = new ModelCarriers();
            AdmissionQueue queue = new AdmissionQueue(GroupLimits.of(1).withQueueCapacity(1));
            AtomicInteger unfinished = new AtomicInteger();
            AtomicInteger running = new AtomicInteger();
            Runnable spawn = () -> {
                FiberContext fiber = model.fiber(0);
                if (!queue.reserve(fiber, false, Integer.MAX_VALUE)) {
                    return;
                }
                check(unfinished.incrementAndGet() <= 2, "no more are accepted than may run and wait");
                FiberContext holder = queue.offer(fiber) == Offer.ADMITTED ? fiber : null;
                for (; holder != null; holder = queue.leave(holder)) {
                    check(running.incrementAndGet() == 1, "no more run than there are permits");
                    running.decrementAndGet();
                    unfinished.decrementAndGet();
                }
            };

            return inParallel(spawn, spawn, spawn).then(() -> {
                check(unfinished.get() == 0, "no fiber waits for a free permit");
                checkEmpty(queue);
            });
        });
    }

    @Test
    void fiberWithdrawnDuringItsOfferKeepsNoPermit() {
        explore(() -> {
            ModelCarriers model = new ModelCarriers();
            AdmissionQueue queue = new AdmissionQueue(GroupLimits.of(1));
            FiberContext holder = offered(queue, model.fiber(0));
            FiberContext cancelled = model.fiber(0);
            queue.reserve(cancelled, false, Integer.MAX_VALUE);

            return inParallel(() -> queue.offer(cancelled), () -> queue.leave(cancelled), () -> queue.leave(holder))
                    .then(() -> {
                        checkEmpty(queue);
                    });
        });
    }

    @Test
    void waiterEitherExpiresOrIsAdmittedAndThePermitIsPassedOn() {
        explore(() -> {
            ModelCarriers model = new ModelCarriers();
            AdmissionQueue queue = new AdmissionQueue(GroupLimits.of(1));
            FiberContext holder = offered(queue, model.fiber(0));
            FiberContext second = offered(queue, model.fiber(0));
            FiberContext first = offered(queue, model.fiber(1));
            AtomicBoolean expired = new AtomicBoolean();
            AtomicReference<FiberContext> admitted = new AtomicReference<>();

            return inParallel(
                            () -> admitted.set(queue.leave(holder)),
                            () -> expired.set(queue.evict(first)),
                            () -> queue.reposition(first))
                    .then(() -> {
                        check(
                                admitted.get() == (expired.get() ? second : first),
                                "the best fiber that still waits is admitted");
                        check(queue.running() == 1 && queue.waiting() == (expired.get() ? 0 : 1), "the counts agree");
                    });
        });
    }

    private static FiberContext offered(AdmissionQueue queue, FiberContext fiber) {
        queue.reserve(fiber, false, Integer.MAX_VALUE);
        queue.offer(fiber);
        return fiber;
    }

    private static void checkEmpty(AdmissionQueue queue) {
        check(queue.running() == 0 && queue.waiting() == 0, "every permit and every place returns");
    }
}
