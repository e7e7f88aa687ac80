package io.fiberboot.jdbc;

import io.fiberboot.fiber.ModelCarriers;
import io.fiberboot.jdbc.Claim.State;
import io.fiberboot.testing.ModelCheck;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ConnectionGateModelCheck extends ModelCheck {
    private static final long TIMEOUT = 1_000;

    /** They only tell callers apart. */
    private static final Thread[] CALLERS = {new Thread("a"), new Thread("b"), new Thread("c")};

    @Test
    void everyCallerIsWokenAndNoMoreHoldThanThePoolHas() {
        explore(() -> {
            ModelCarriers model = new ModelCarriers();
            ConnectionGate gate = new ConnectionGate(() -> 1, 0);
            AtomicInteger holding = new AtomicInteger();
            Runnable[] callers = new Runnable[CALLERS.length];
            for (int index = 0; index < callers.length; index++) {
                Claim claim = claim(model, index, index - 1);
                callers[index] = () -> {
                    acquire(gate, claim);
                    check(holding.incrementAndGet() == 1, "no more hold a connection than the pool has");
                    holding.decrementAndGet();
                    gate.release(claim, 0);
                };
            }

            return inParallel(callers).then(() -> checkEmpty(gate));
        });
    }

    @Test
    void waiterThatLeavesDuringItsGrantPassesTheConnectionOn() {
        explore(() -> {
            ModelCarriers model = new ModelCarriers();
            ConnectionGate gate = new ConnectionGate(() -> 1, 0);
            Claim holder = requested(gate, claim(model, 0, -5));
            Claim cancelled = requested(gate, claim(model, 1, 5));
            Claim next = requested(gate, claim(model, 2, 0));

            return inParallel(
                            () -> gate.release(holder, 0),
                            () -> gate.release(holder, 0),
                            () -> gate.release(cancelled, 0))
                    .then(() -> {
                        check(isWokenWith(next, State.GRANTED), "the next waiter gets the connection");
                        check(gate.holders().size() == 1 && gate.waiting() == 0, "a second close frees nothing");
                        check(holder.presentPriority() == -5, "an inherited priority ends with the hold");
                    });
        });
    }

    @Test
    void waiterIsEitherRefusedOrGranted() {
        explore(() -> {
            ModelCarriers model = new ModelCarriers();
            ConnectionGate gate = new ConnectionGate(() -> 1, 0);
            Claim holder = requested(gate, claim(model, 0, 0));
            Claim thread = requested(gate, new Claim(CALLERS[1], null, 0));
            Claim export = requested(gate, claim(model, 2, -5));

            return inParallel(
                            () -> gate.release(holder, TIMEOUT),
                            () -> gate.expire(thread, TIMEOUT),
                            () -> gate.review(TIMEOUT, TIMEOUT))
                    .then(() -> {
                        check(gate.holders().size() == 1, "the connection goes to exactly one");
                        check(
                                isWokenWith(thread, State.GRANTED)
                                        ? export.state == State.WAITING
                                        : isWokenWith(thread, State.REFUSED) && isWokenWith(export, State.GRANTED),
                                "the best that still waits is served");
                    });
        });
    }

    @Test
    void promotionThatRacesAReleaseLosesNobody() {
        explore(() -> {
            ModelCarriers model = new ModelCarriers();
            ConnectionGate gate = new ConnectionGate(() -> 1, 0);
            Claim holder = requested(gate, claim(model, 0, -9));
            Claim first = requested(gate, claim(model, 1, -1));
            Claim promoted = requested(gate, claim(model, 2, -5));

            return inParallel(() -> gate.release(holder, 0), () -> {
                        promoted.context.properties().setPriority(5);
                        gate.reconsider(promoted, 0);
                    })
                    .then(() -> {
                        check(gate.holders().size() == 1 && gate.waiting() == 1, "one holds and one waits");
                        check(
                                promoted.state == State.GRANTED || first.presentPriority() == 5,
                                "the promoted waiter is served, or lends its priority");
                    });
        });
    }

    @Test
    void backgroundCallersThatEachNeedTwoConnectionsAllFinish() {
        explore(() -> {
            ModelCarriers model = new ModelCarriers();
            ConnectionGate gate = new ConnectionGate(() -> 2, 0);
            Runnable[] callers = new Runnable[2];
            for (int index = 0; index < callers.length; index++) {
                Claim outer = claim(model, index, -5);
                Claim inner = new Claim(outer.thread, outer.context, 0);
                callers[index] = () -> {
                    acquire(gate, outer);
                    acquire(gate, inner);
                    gate.release(inner, 0);
                    gate.release(outer, 0);
                };
            }

            return inParallel(callers).then(() -> checkEmpty(gate));
        });
    }

    private static Claim claim(ModelCarriers model, int caller, int priority) {
        return new Claim(CALLERS[caller], model.fiber(priority), 0);
    }

    private static Claim requested(ConnectionGate gate, Claim claim) {
        gate.request(claim, 0);
        return claim;
    }

    private static void acquire(ConnectionGate gate, Claim claim) {
        gate.request(claim, 0);
        if (claim.state == State.WAITING) {
            try {
                claim.decided().await();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
        check(claim.state == State.GRANTED, "a caller goes on only with a grant");
    }

    private static boolean isWokenWith(Claim claim, State state) {
        return claim.state == state && claim.decided().getCount() == 0;
    }

    private static void checkEmpty(ConnectionGate gate) {
        check(gate.holders().isEmpty() && gate.waiting() == 0, "every connection returns");
    }
}
