package io.fiberboot.proof;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.Launch;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.carrier.RuntimeManager;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.task.StoppableOperation;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/** A fiber with random options and a random body, and the record by which its outcome is judged. */
final class ChaosFiber {
    private static final int MOST_STEPS = 32;
    private static final int DEEPEST_CHILD = 2;

    volatile Fiber<Object> fiber;

    private final ChaosRound round;
    private final SplittableRandom options;
    private final SplittableRandom steps;
    private final int depth;
    private final AtomicInteger runs = new AtomicInteger();
    private final AtomicInteger endings = new AtomicInteger();
    private ChaosRound.Group group;
    private boolean hasTimeout;
    private volatile Thread thread;
    private volatile Object bodyOutcome;
    private volatile boolean sealed;
    private volatile boolean cancelAsked;
    private volatile boolean cancelGranted;
    private volatile boolean interruptedDirectly;

    ChaosFiber(ChaosRound round, SplittableRandom random, int depth) {
        this.round = round;
        this.options = random;
        this.steps = random.split();
        this.depth = depth;
    }

    /** Returns false if the fiber was refused. One that its parent joins stays out of groups, or it could deadlock. */
    boolean spawn(boolean mayJoinGroup) {
        group = mayJoinGroup && oneIn(3) ? round.groups.get(options.nextInt(round.groups.size())) : null;
        FiberBuilder builder = (group == null
                        ? round.manager.fiber()
                        : group.group().fiber())
                .priority(options.nextInt(-2, 3))
                .tenant(round.anyTenant(options))
                .launch(oneIn(3) ? Launch.DISPATCH : Launch.POST)
                .whenEnded(_ -> endings.incrementAndGet());
        if (oneIn(5)) {
            builder.pinned();
        }
        hasTimeout = oneIn(32);
        if (hasTimeout) {
            builder.timeout(Duration.ofNanos(options.nextInt(1, 2_000_000)));
        }
        CompletableFuture<Void> trigger = new CompletableFuture<>();
        if (oneIn(8)) {
            builder.deferUntil(trigger);
        }
        try {
            fiber = oneIn(8)
                    ? builder.spawnChained(() -> CompletableFuture.completedFuture(body()))
                    : builder.spawn(this::body);
        } catch (FiberRejectedException rejection) {
            round.refused.add(this);
            return false;
        }
        round.expose(this, options);
        trigger.complete(null);
        return true;
    }

    void cancel(boolean interrupt) {
        cancelAsked = true;
        if (fiber.cancel(interrupt)) {
            cancelGranted = true;
        }
    }

    void interrupt() {
        Thread started = thread;
        if (started != null) {
            interruptedDirectly = true;
            started.interrupt();
        }
    }

    private Object body() throws Exception {
        runs.incrementAndGet();
        thread = Thread.currentThread();
        int inside = group == null ? 0 : group.inside().incrementAndGet();
        try {
            check(group == null || inside <= group.group().limits().maxConcurrency(), "exceeded its group's limit");
            for (int left = steps.nextInt(MOST_STEPS); left > 0; left--) {
                round.operations.increment();
                step();
            }
            if (steps.nextInt(4) == 0) {
                ThisFiber.seal();
                sealed = true;
                ThisFiber.yieldNow();
            }
            bodyOutcome = this;
            return this;
        } catch (InterruptedException | CancellationException expected) {
            bodyOutcome = expected;
            throw expected;
        } catch (RuntimeException | Error unexpected) {
            // The future of a cancelled fiber would hide it.
            round.violations.add(unexpected);
            throw unexpected;
        } finally {
            if (group != null) {
                group.inside().decrementAndGet();
            }
        }
    }

    private void step() throws InterruptedException {
        int choice = steps.nextInt(100);
        if (choice < 40) {
            ThisFiber.yieldNow();
        } else if (choice < 50) {
            ThisFiber.checkpoint();
        } else if (choice < 58) {
            ThisFiber.sleep(Duration.ofNanos(steps.nextInt(50_000)));
        } else if (choice < 59) {
            Thread.sleep(Duration.ofNanos(steps.nextInt(50_000)));
        } else if (choice < 61) {
            commitChunk();
        } else if (choice < 62) {
            ThisFiber.shielded(() -> {
                ThisFiber.yieldNow();
                check(!ThisFiber.isCancelled(), "saw its cancellation inside a shield");
            });
        } else if (choice < 63 && steps.nextInt(16) == 0) {
            holdCarrier();
        } else if (choice < 64) {
            new Uninterrupted().run();
        } else if (choice < 66) {
            Caller.requeueWith(
                    round.anyRoute(steps)
                            .withPriority(steps.nextInt(-2, 3))
                            .withTenant(
                                    RuntimeManager.of(round.manager).weights().tenant(round.anyTenant(steps))),
                    steps.nextBoolean());
        } else if (choice < 84) {
            round.locks.contend(steps);
        } else if (choice < 96 || depth == DEEPEST_CHILD) {
            round.meddle(steps);
        } else {
            spawnChild(steps.nextBoolean());
        }
    }

    private void commitChunk() {
        Caller.beginCommit(false);
        try {
            ThisFiber.yieldNow();
            check(!cancelGranted, "committed although cancel had returned true");
        } finally {
            Caller.endCommit();
        }
    }

    /** Stands for a call into a driver. */
    private final class Uninterrupted extends StoppableOperation {
        void run() {
            enter();
            try {
                ThisFiber.yieldNow();
                check(
                        !Thread.currentThread().isInterrupted() || interruptedDirectly,
                        "got its cancellation's interrupt inside an operation");
            } finally {
                leave();
            }
        }

        @Override
        protected void stop() {
            if (!cancelAsked && !hasTimeout && !round.cancellingAll) {
                round.violations.add(new AssertionError(fiber + " had its operation stopped for no reason"));
            }
        }
    }

    /** Computes for long enough to be overtaken. */
    private void holdCarrier() {
        for (long end = Deadlines.after(steps.nextInt(1_200_000)); !Deadlines.hasPassed(end); ) {
            Thread.onSpinWait();
        }
    }

    private void spawnChild(boolean joins) throws InterruptedException {
        ChaosFiber child = new ChaosFiber(round, steps.split(), depth + 1);
        if (child.spawn(!joins) && joins) {
            try {
                (steps.nextBoolean() ? child.fiber : Fiber.allOf(child.fiber.copy())).get();
            } catch (ExecutionException | CancellationException judgedLater) {
                check(child.fiber.isDone(), "came back from a join too early");
            }
        }
    }

    void verifyRefused() {
        check(runs.get() == 0 && endings.get() == 0, "was refused, yet ran or ended");
    }

    void verifyAccepted() {
        check(fiber.isDone() && fiber.terminated().isDone(), "never completed");
        check(runs.get() <= 1, "ran more than once");
        check(endings.get() == 1, "did not end exactly once");
        check(
                fiber.properties().getEffectivePriority() == fiber.properties().getPriority(),
                "kept a priority that it was lent");
        check(!cancelGranted || (fiber.isCancelled() && !sealed), "went on although cancel returned true");
        Object outcome = fiber.handle((value, failure) -> failure == null ? value : failure)
                .join();
        if (outcome != bodyOutcome || outcome == null) {
            check(!sealed, "was sealed, yet lost its outcome");
            if (!isExplained(outcome)) {
                throw new AssertionError(fiber + " ran " + runs + " times and, for no reason, ended with " + outcome);
            }
        }
    }

    private boolean isExplained(Object outcome) {
        return switch (outcome) {
            case CancellationException _ -> cancelAsked || round.cancellingAll;
            case TimeoutException _ -> hasTimeout;
            case FiberRejectedException rejection ->
                runs.get() == 0
                        && switch (rejection.reason()) {
                            case WAIT_EXPIRED -> group != null;
                            case SHUTDOWN -> round.cancellingAll;
                            default -> false;
                        };
            case null, default -> false;
        };
    }

    private boolean oneIn(int cases) {
        return options.nextInt(cases) == 0;
    }

    private void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(fiber + " " + otherwise);
        }
    }
}
