package io.fiberboot.internal.concurrent;

import io.fiberboot.testing.ModelCheck;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;

class WorkCountsModelCheck extends ModelCheck {
    @Test
    void lastPlaceGoesToOneFiber() {
        explore(() -> {
            WorkCounts counts = new WorkCounts(1, 2);
            AtomicInteger admitted = new AtomicInteger();
            counts.takePlace();
            Runnable spawn = () -> admitted.addAndGet(counts.tryTakePlace(0) ? 1 : 0);

            return inParallel(spawn, spawn, () -> counts.release(1)).then(() -> {
                spawn.run();
                check(admitted.get() == 1 && counts.placesTaken() == 1, "the capacity is used, and not exceeded");
            });
        });
    }

    @Test
    void terminatesOnceAndNeverUnderAnAcceptedFiber() {
        explore(() -> {
            Manager manager = new Manager();
            IntConsumer spawnAndEnd = carrier -> {
                if (manager.counts.enter(false)) {
                    manager.counts.takePlace();
                    check(manager.counts.enter(true), "a fiber may spawn until it ends");
                    manager.finish(1 - carrier);
                    manager.counts.release(carrier);
                    check(manager.terminations.get() == 0, "the manager outlives its fibers");
                    manager.finish(carrier);
                }
            };

            return inParallel(() -> spawnAndEnd.accept(0), () -> spawnAndEnd.accept(1), manager::shutdown)
                    .then(() -> {
                        manager.checkTerminatedOnce();
                    });
        });
    }

    @Test
    void eitherTheSpawnOrTheShutdownOfAnIdleManagerWins() {
        explore(() -> {
            Manager manager = new Manager();
            AtomicInteger accepted = new AtomicInteger();

            return inParallel(() -> accepted.set(manager.counts.enter(false) ? 1 : 0), manager::shutdown)
                    .then(() -> {
                        check(accepted.get() + manager.terminations.get() == 1, "exactly one of them wins");
                    });
        });
    }

    @Test
    void terminatesWhenItsLastTwoFibersEndOnDifferentCarriers() {
        explore(() -> {
            Manager manager = new Manager();
            manager.counts.enter(false);
            manager.counts.enter(false);

            return inParallel(() -> manager.finish(0), () -> manager.finish(1), manager::shutdown)
                    .then(manager::checkTerminatedOnce);
        });
    }

    @Test
    void neverTerminatesOnceItsLastFiberHasReopenedIt() {
        explore(() -> {
            Manager manager = new Manager();
            manager.counts.enter(false);
            manager.counts.setClosing(true);
            Runnable reopenAndEnd = () -> {
                manager.counts.setClosing(false);
                manager.finish(1);
            };

            return inParallel(reopenAndEnd, manager.counts::tryTerminate).then(() -> {
                check(manager.counts.enter(false), "a reopened manager takes work");
            });
        });
    }

    /** Uses the counts as a manager does. */
    private static final class Manager {
        final WorkCounts counts = new WorkCounts(2, 2);
        final AtomicInteger terminations = new AtomicInteger();

        void finish(int carrier) {
            counts.finish(carrier);
            if (counts.tryTerminate()) {
                terminations.incrementAndGet();
            }
        }

        void shutdown() {
            counts.setClosing(true);
            if (counts.tryTerminate()) {
                terminations.incrementAndGet();
            }
        }

        void checkTerminatedOnce() {
            check(terminations.get() == 1, "the manager terminates once");
            check(counts.unfinished() == 0 && counts.placesTaken() == 0, "the counts return to zero");
            check(!counts.enter(true), "nothing is accepted afterwards");
        }
    }
}
