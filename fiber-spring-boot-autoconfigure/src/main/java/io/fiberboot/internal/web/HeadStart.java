package io.fiberboot.internal.web;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.carrier.RuntimeManager;
import io.fiberboot.internal.concurrent.Alarm;
import io.fiberboot.internal.concurrent.CallAttributes;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lends a server's task the highest priority until it is known what the task is. Its own priority is 0, so nothing that
 * it starts inherits the loan.
 *
 * <p>With WebSocket messages, TLS handshakes, noise or requests that are refused, any client could keep the
 * carriers from accepted work. So a head start is short, and those that lead to no accepted request
 * share a {@link TimeBudget}.
 */
final class HeadStart implements IntSupplier {
    private static final ScopedValue<HeadStart> CURRENT = ScopedValue.newInstance();
    private static final Duration LONGEST = Duration.ofMillis(100);

    private final TimeBudget budget;

    /** Whoever sets this decides whether the task has a loan: the lender, or the task as it starts without one. */
    private final AtomicBoolean decided = new AtomicBoolean();

    private volatile boolean ended;
    private volatile @Nullable Thread own;

    // Used by the spawner, and then by one of the task's turns after another.
    private @Nullable Alarm lender;
    private @Nullable Alarm limit;
    private boolean paidInFull;

    HeadStart(TimeBudget budget) {
        this.budget = budget;
    }

    /** Returns false if the task has begun without, or the budget is spent. */
    boolean lendTo(FiberProperties task) {
        boolean isLent = !budget.isSpent(System.nanoTime()) && decided.compareAndSet(false, true);
        if (isLent) {
            task.inheritFrom(this);
        }
        return isLent;
    }

    /** Takes an alarm that will call {@link #lendTo}, and calls it off when the task begins. */
    void expect(Alarm lender) {
        this.lender = lender;
    }

    /** Ends the calling fiber's head start, if it has one, at no charge. The caller then has it wait for its turn. */
    static void requestAccepted() {
        if (CURRENT.isBound()) {
            HeadStart current = CURRENT.get();
            current.ended = true;
            current.paidInFull = true;
            requireNonNull(current.limit).cancel();
        }
    }

    /** Runs the task on the fiber that this lends to. */
    void run(Runnable task, FiberManager manager) {
        if (lender != null) {
            lender.cancel();
        }
        if (decided.compareAndSet(false, true)) {
            task.run();
            return;
        }
        FiberContext self = FiberContext.active();
        own = Thread.currentThread();
        if (budget.isSpent(System.nanoTime())) {
            ended = true;
            Caller.requeueWith(CallAttributes.DEFAULT, true);
            task.run();
            return;
        }
        Alarm alarm = RuntimeManager.of(manager).control().schedule(LONGEST, () -> lapse(self.properties()));
        limit = alarm;
        var _ = Caller.timeTurns(this::payFor);
        try {
            ScopedValue.where(CURRENT, this).run(task);
        } finally {
            alarm.cancel();
        }
    }

    private void lapse(FiberProperties properties) {
        if (!ended) {
            ended = true;
            properties.notifyInheritanceChanged();
        }
    }

    private void payFor(long turnNanos) {
        if (!paidInFull) {
            budget.spend(Math.min(turnNanos, LONGEST.toNanos()), System.nanoTime());
            paidInFull = ended;
        }
    }

    /** The loan is for a carrier alone. The fiber does not see it, and so cannot pass it on to what it waits for. */
    @Override
    public int getAsInt() {
        return ended || Thread.currentThread() == own ? Integer.MIN_VALUE : Integer.MAX_VALUE;
    }
}
