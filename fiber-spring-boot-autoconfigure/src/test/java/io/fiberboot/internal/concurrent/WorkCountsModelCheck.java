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
            Books books = new Books();
            IntConsumer spawnAndEnd = carrier -> {
                if (books.counts.enter(false)) {
                    books.counts.takePlace();
                    check(books.counts.enter(true), "a fiber may spawn until it ends");
                    books.finish(1 - carrier);
                    books.counts.release(carrier);
                    check(books.terminations.get() == 0, "the manager outlives its fibers");
                    books.finish(carrier);
                }
            };

            return inParallel(() -> spawnAndEnd.accept(0), () -> spawnAndEnd.accept(1), books::shutdown)
                    .then(() -> {
                        books.checkTerminatedOnce();
                    });
        });
    }

    @Test
    void eitherTheSpawnOrTheShutdownOfAnIdleManagerWins() {
        explore(() -> {
            Books books = new Books();
            AtomicInteger accepted = new AtomicInteger();

            return inParallel(() -> accepted.set(books.counts.enter(false) ? 1 : 0), books::shutdown)
                    .then(() -> {
                        check(accepted.get() + books.terminations.get() <= 1, "it does not end under a fiber");
                    });
        });
    }

    @Test
    void terminatesWhenTheLastFiberIsCancelledWhileItIsAdmitted() {
        explore(() -> {
            Books books = new Books();
            books.counts.enter(false);
            Runnable admitInVain = () -> {
                books.counts.takePlace();
                books.counts.release(0);
            };

            return inParallel(admitInVain, () -> books.finish(1), books::shutdown)
                    .then(() -> {
                        books.checkTerminatedOnce();
                    });
        });
    }

    @Test
    void neverTerminatesOnceItsLastFiberHasReopenedIt() {
        explore(() -> {
            Books books = new Books();
            books.counts.enter(false);
            books.counts.setClosing(true);
            Runnable reopenAndEnd = () -> {
                books.counts.setClosing(false);
                books.finish(1);
            };

            return inParallel(reopenAndEnd, books.counts::tryTerminate).then(() -> {
                check(books.counts.enter(false), "a reopened manager takes work");
            });
        });
    }

    /** Uses a counts as a manager does. */
    private static final class Books {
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
