package io.fiberboot.jdbc;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.WaitQueue;
import io.fiberboot.internal.concurrent.Log;
import io.fiberboot.internal.platform.FallbackPool;
import io.fiberboot.jdbc.Claim.State;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * Has callers wait for the gate's decision. While any does, one virtual thread has the gate review its state at short
 * intervals, as some changes come with no event: a pool resized through JMX, or a holder that begins to join a waiter.
 */
final class ConnectionQueue {
    private static final long REVIEW_INTERVAL = TimeUnit.MILLISECONDS.toNanos(10);

    private final ConnectionGate gate;
    private final LongSupplier timeoutNanos;
    private final AtomicBoolean reviewing = new AtomicBoolean();

    ConnectionQueue(ConnectionGate gate, LongSupplier timeoutNanos) {
        this.gate = gate;
        this.timeoutNanos = timeoutNanos;
    }

    /** Returns when the gate has granted or refused a claim that it has made wait. */
    void await(Claim claim) throws InterruptedException {
        if (!reviewing.get() && reviewing.compareAndSet(false, true)) {
            FallbackPool.runCallback(ConnectionQueue.class.getClassLoader(), this::reviewWhileAnyWaits);
        }
        FiberContext context = claim.context;
        if (context == null || context.waitIsLinked()) {
            awaitDecision(claim);
            return;
        }
        context.waitLink(new Place(claim));
        try {
            // A change of priority that came before the link was told to nobody.
            gate.reconsider(claim, System.nanoTime());
            awaitDecision(claim);
        } finally {
            context.waitUnlink();
        }
    }

    /** A fiber that a latch wakes gets the lock boost, as it should: it holds what others wait for. */
    private void awaitDecision(Claim claim) throws InterruptedException {
        if (claim.isFiber) {
            claim.decided().await();
        } else if (!claim.decided()
                .await(claim.askedAt + timeoutNanos.getAsLong() - System.nanoTime(), TimeUnit.NANOSECONDS)) {
            gate.expire(claim, System.nanoTime());
        }
    }

    private void reviewWhileAnyWaits() {
        // A waiter joins the line and then reads the flag; this clears the flag and then reads the line.
        do {
            do {
                LockSupport.parkNanos(REVIEW_INTERVAL);
                Log.guard("The review of a connection pool's waiters", ConnectionQueue::review, this);
            } while (gate.waiting() > 0);
            reviewing.set(false);
        } while (gate.waiting() > 0 && reviewing.compareAndSet(false, true));
    }

    private void review() {
        List<Claim> holders = gate.holders();
        for (Claim holder : holders) {
            if (isTakenBackByPool(holder)) {
                gate.release(holder, System.nanoTime());
            }
        }
        for (Claim holder : holders) {
            for (Fiber<?> fiber : Fiber.awaitedBy(holder.thread)) {
                if (fiber.context().waitQueue() instanceof Place place && place.queue() == this) {
                    gate.markAwaited(place.claim, holder, System.nanoTime());
                }
            }
        }
        gate.review(timeoutNanos.getAsLong(), System.nanoTime());
    }

    /** The pool replaces a broken connection whether or not its holder closes it. */
    private static boolean isTakenBackByPool(Claim holder) {
        Connection connection = holder.connection;
        try {
            return holder.state == State.GRANTED && connection != null && connection.isClosed();
        } catch (SQLException broken) {
            return true;
        }
    }

    /** Where a waiter hears of a change of its priority, and how its claim is found from its fiber. */
    private final class Place extends WaitQueue {
        final Claim claim;

        Place(Claim claim) {
            this.claim = claim;
        }

        ConnectionQueue queue() {
            return ConnectionQueue.this;
        }

        @Override
        protected void propertyChange(FiberContext waiter) {
            gate.reconsider(claim, System.nanoTime());
        }
    }
}
