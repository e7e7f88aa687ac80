package io.fiberboot.internal.task;

import io.fiberboot.testing.ModelCheck;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/** The main guarantee: if {@code cancel} returns true, the body does not start and nothing commits from then on. */
class CompletionStateModelCheck extends ModelCheck {
    @Test
    void fiberEndsOnceAndACancelledBodyThatHasNotStartedNeverDoes() {
        explore(() -> {
            Subject fiber = new Subject(null);
            Runnable body = () -> {
                boolean cancelledBefore = fiber.cancelled;
                if (fiber.outcome.start()) {
                    check(!cancelledBefore, "a cancelled body does not start");
                    fiber.endBody();
                }
            };

            return inParallel(body, fiber::cancel, fiber::timeOut).then(() -> {
                check(fiber.results.get() == 1, "there is one result");
                check(fiber.cancelled == (fiber.result instanceof CancellationException), "cancel tells the truth");
                check(!fiber.interruptedAfterEnd, "no interrupt comes after the end");
            });
        });
    }

    @Test
    void exactlyOneOfSealAndCancelWins() {
        explore(() -> {
            Subject fiber = started(null);
            return inParallel(() -> fiber.tryTo(fiber.outcome::seal), fiber::cancel)
                    .then(() -> {
                        check(
                                fiber.commits == (fiber.cancelled ? 0 : 1),
                                "either the commit or the cancellation happens");
                        check(!fiber.interruptedAfterEnd, "no interrupt reaches the rollback");
                    });
        });
    }

    @Test
    void cancellationWaitsForACommitAndStopsTheNext() {
        explore(() -> {
            Subject fiber = started(null);
            return inParallel(fiber::commitInChunks, fiber::cancel)
                    .then(() -> check(fiber.cancelled, "commits do not make the call uncancellable"));
        });
    }

    @Test
    void timeoutThatACommitHoldsUpStrikesAfterIt() {
        explore(() -> {
            Subject fiber = started(null);
            return inParallel(fiber::commitInChunks, fiber::timeOut)
                    .then(() -> check(
                            fiber.results.get() == 1 && fiber.result instanceof TimeoutException,
                            "the timeout is not lost"));
        });
    }

    @Test
    void continuationCommitsOnlyIfItsCallIsNotCancelled() {
        explore(() -> {
            Subject call = started(null);
            Subject continuation = started(call.outcome);
            return inParallel(call.outcome::chain, () -> continuation.tryTo(continuation.outcome::seal), call::cancel)
                    .then(() -> check(
                            continuation.commits == (call.cancelled ? 0 : 1),
                            "either the commit or the cancellation happens"));
        });
    }

    @Test
    void chainedFiberEndsOnceByItsStageOrFromOutside() {
        explore(() -> {
            Subject fiber = started(null);
            Runnable body = () -> {
                if (fiber.outcome.chain() && fiber.outcome.completeChained()) {
                    fiber.publish(null, null);
                }
            };
            return inParallel(body, fiber::cancel).then(() -> {
                check(fiber.results.get() == 1, "there is one result");
                check(fiber.cancelled == (fiber.result != null), "cancel tells the truth");
            });
        });
    }

    @Test
    void cancellationAndShutdownInterruptOnceAndNeverInsideAShield() {
        explore(() -> {
            Subject fiber = started(null);
            Runnable body = () -> {
                int marks = fiber.outcome.withholdInterrupt(true);
                int before = fiber.interrupts.get();
                check(!fiber.outcome.beginCommit(false), "a shielded commit is not refused");
                check(fiber.interrupts.get() == before, "no interrupt comes inside the shield");
                fiber.outcome.restore(marks);
                fiber.interrupts.addAndGet(Thread.interrupted() ? 1 : 0);
            };
            return inParallel(body, fiber::cancel, fiber.outcome::interruptOnce)
                    .then(() -> check(fiber.interrupts.get() == 1, "the body is interrupted once"));
        });
    }

    private static Subject started(CompletionState call) {
        Subject fiber = new Subject(call);
        fiber.outcome.start();
        return fiber;
    }

    /** Records what an outcome has its fiber do. */
    @SuppressWarnings("StaticAssignmentOfThrowable") // Filling in a stack trace would be explored too.
    private static final class Subject implements CompletionState.Owner {
        private static final CancellationException CANCELLATION = new CancellationException();
        private static final TimeoutException TIMEOUT = new TimeoutException();

        final CompletionState outcome = new CompletionState(this);
        final AtomicInteger results = new AtomicInteger();
        final AtomicInteger interrupts = new AtomicInteger();
        volatile Throwable result;
        volatile boolean cancelled;
        volatile boolean interruptedAfterEnd;
        int commits;

        private final CompletionState call;
        private volatile boolean ended;

        Subject(CompletionState call) {
            this.call = call;
            outcome.accept();
        }

        void cancel() {
            cancelled = outcome.cancel(true, true);
        }

        void timeOut() {
            CompletionState.runIfWon(outcome.abort(null, TIMEOUT, true));
        }

        void endBody() {
            if (outcome.complete()) {
                publish(null, null);
            } else {
                outcome.acknowledge();
            }
            ended = true;
        }

        boolean tryTo(BooleanSupplier hold) {
            try {
                var _ = hold.getAsBoolean();
                commits++;
                return true;
            } catch (CancellationException refused) {
                ended = true;
                return false;
            }
        }

        void commitInChunks() {
            for (int chunk = 0; chunk < 2 && tryTo(() -> outcome.beginCommit(false)); chunk++) {
                check(!cancelled && !isDone(), "nothing commits after a cancellation");
                outcome.endCommit();
            }
        }

        @Override
        public void drop(Object value, Throwable failure) {
            publish(value, failure);
        }

        @Override
        public void unchain(Object value, Throwable failure) {
            publish(value, failure);
        }

        @Override
        public void publish(Object value, Throwable failure) {
            result = failure;
            results.incrementAndGet();
        }

        @Override
        public boolean isDone() {
            return results.get() > 0;
        }

        @Override
        public void interruptThread() {
            interrupts.incrementAndGet();
            if (ended) {
                interruptedAfterEnd = true;
            }
        }

        @Override
        public void stopOperation() {}

        @Override
        public void runCallback(Runnable action) {
            action.run();
        }

        @Override
        public void pause() {
            Thread.onSpinWait();
        }

        @Override
        public CancellationException cancellation() {
            return CANCELLATION;
        }

        @Override
        public CompletionState call() {
            return call;
        }
    }
}
