package io.fiberboot.fiber;

import io.fiberboot.testing.ModelCheck;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;

class LedgerModelCheck extends ModelCheck {
    @Test
    void lastPlaceGoesToOneFiber() {
        explore(() -> {
            Ledger ledger = new Ledger(1, 2);
            AtomicInteger admitted = new AtomicInteger();
            ledger.admit();
            Runnable spawn = () -> admitted.addAndGet(ledger.tryAdmit() ? 1 : 0);

            return inParallel(spawn, spawn, () -> ledger.release(1)).then(() -> {
                spawn.run();
                check(admitted.get() == 1 && ledger.admitted() == 1, "the capacity is used, and not exceeded");
            });
        });
    }

    @Test
    void terminatesOnceAndNeverUnderAnAcceptedFiber() {
        explore(() -> {
            Books books = new Books();
            IntConsumer spawnAndEnd = carrier -> {
                if (books.ledger.enter(false)) {
                    books.ledger.admit();
                    check(books.ledger.enter(true), "a fiber may spawn until it ends");
                    books.finish(1 - carrier);
                    books.ledger.release(carrier);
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

            return inParallel(() -> accepted.set(books.ledger.enter(false) ? 1 : 0), books::shutdown)
                    .then(() -> {
                        check(accepted.get() + books.terminations.get() <= 1, "it does not end under a fiber");
                    });
        });
    }

    @Test
    void terminatesWhenTheLastFiberIsCancelledWhileItIsAdmitted() {
        explore(() -> {
            Books books = new Books();
            books.ledger.enter(false);
            Runnable admitInVain = () -> {
                books.ledger.admit();
                books.ledger.release(0);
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
            books.ledger.enter(false);
            books.ledger.setClosing(true);
            Runnable reopenAndEnd = () -> {
                books.ledger.setClosing(false);
                books.finish(1);
            };

            return inParallel(reopenAndEnd, books.ledger::tryTerminate).then(() -> {
                check(books.ledger.enter(false), "a reopened manager takes work");
            });
        });
    }

    /** Uses a ledger as a manager does. */
    private static final class Books {
        final Ledger ledger = new Ledger(2, 2);
        final AtomicInteger terminations = new AtomicInteger();

        void finish(int carrier) {
            ledger.finish(carrier);
            if (ledger.tryTerminate()) {
                terminations.incrementAndGet();
            }
        }

        void shutdown() {
            ledger.setClosing(true);
            if (ledger.tryTerminate()) {
                terminations.incrementAndGet();
            }
        }

        void checkTerminatedOnce() {
            check(terminations.get() == 1, "the manager terminates once");
            check(ledger.unfinished() == 0 && ledger.admitted() == 0, "the counts return to zero");
            check(!ledger.enter(true), "nothing is accepted afterwards");
        }
    }
}
