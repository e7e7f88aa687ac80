package io.fiberboot.internal.gate;

import io.fiberboot.internal.carrier.ModelCarriers;
import io.fiberboot.testing.ModelCheck;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class GateModelCheck extends ModelCheck {
    /** A gate of one permit, whose tickets count their grants. */
    private static final class Model {
        final ModelCarriers carriers = new ModelCarriers();
        final Gate<Counted> gate = new Gate<>(() -> 1, () -> 0);

        final class Counted extends Ticket {
            final AtomicInteger told = new AtomicInteger();

            Counted(int priority, String tenant) {
                super(ModelCarriers.withTenant(carriers.fiber(priority), tenant), true);
            }

            @Override
            protected void granted() {
                told.incrementAndGet();
                super.granted();
            }

            boolean wasToldOnce() {
                return isGranted() && told.get() == 1;
            }
        }

        Counted ticket(int priority, String tenant) {
            return new Counted(priority, tenant);
        }

        Counted offered(int priority) {
            Counted ticket = ticket(priority, null);
            gate.offer(ticket);
            return ticket;
        }

        void checkEmpty() {
            check(gate.holders().isEmpty() && gate.withoutPermit() == 0, "every permit and every place returns");
        }
    }

    @Test
    void everyAcceptedCallerIsWokenAndNoMoreHoldThanThereArePermits() {
        explore(() -> {
            Model model = new Model();
            AtomicInteger unfinished = new AtomicInteger();
            AtomicInteger holding = new AtomicInteger();
            Runnable[] callers = new Runnable[3];
            for (int index = 0; index < callers.length; index++) {
                Model.Counted ticket = model.ticket(0, "tenant " + index % 2);
                callers[index] = () -> {
                    if (model.gate.reserve(ticket, 1, 0)) {
                        check(unfinished.incrementAndGet() <= 2, "no more are accepted than twice the limit");
                        acquire(model, ticket);
                        check(holding.incrementAndGet() == 1, "no more hold than there are permits");
                        holding.decrementAndGet();
                        unfinished.decrementAndGet();
                        model.gate.release(ticket);
                    }
                };
            }
            return inParallel(callers).then(model::checkEmpty);
        });
    }

    @Test
    void tenantsOfEveryPriorityAllGetTheirTurn() {
        explore(() -> {
            Model model = new Model();
            Runnable[] callers = new Runnable[3];
            for (int index = 0; index < callers.length; index++) {
                Model.Counted ticket = model.ticket(index / 2, "tenant " + index);
                callers[index] = () -> {
                    acquire(model, ticket);
                    model.gate.release(ticket);
                };
            }
            return inParallel(callers).then(model::checkEmpty);
        });
    }

    @Test
    void ticketThatIsReleasedDuringItsOfferKeepsNoPermit() {
        explore(() -> {
            Model model = new Model();
            Model.Counted holder = model.offered(0);
            Model.Counted cancelled = model.ticket(0, null);
            model.gate.reserve(cancelled, 1, 1);
            return inParallel(
                            () -> model.gate.offer(cancelled),
                            () -> model.gate.release(cancelled),
                            () -> model.gate.release(holder))
                    .then(model::checkEmpty);
        });
    }

    @Test
    void waiterThatLeavesDuringItsGrantPassesThePermitOn() {
        explore(() -> {
            Model model = new Model();
            Model.Counted holder = model.offered(-5);
            Model.Counted cancelled = model.offered(5);
            Model.Counted next = model.offered(0);
            return inParallel(
                            () -> model.gate.release(holder),
                            () -> model.gate.release(holder),
                            () -> model.gate.release(cancelled))
                    .then(() -> {
                        check(next.wasToldOnce(), "the next waiter gets the permit");
                        check(model.gate.holders().size() == 1, "a second release frees nothing");
                        check(holder.presentPriority() == -5, "an inherited priority ends with the hold");
                    });
        });
    }

    @Test
    void waiterIsEitherRefusedOrGranted() {
        explore(() -> {
            Model model = new Model();
            Model.Counted holder = model.offered(0);
            Model.Counted second = model.offered(0);
            Model.Counted first = model.offered(1);
            AtomicBoolean refused = new AtomicBoolean();
            return inParallel(
                            () -> model.gate.release(holder),
                            () -> refused.set(model.gate.refuse(first)),
                            () -> model.gate.grantIfFree(first, _ -> true))
                    .then(() -> {
                        check((refused.get() ? second : first).wasToldOnce(), "the best that still waits is served");
                        check(
                                model.gate.holders().size() == 1 && model.gate.waiting() == (refused.get() ? 0 : 1),
                                "the counts agree");
                    });
        });
    }

    @Test
    void promotionThatRacesAnOfferAndAReleaseIsNotLost() {
        explore(() -> {
            Model model = new Model();
            Model.Counted holder = model.offered(-9);
            Model.Counted first = model.offered(-1);
            Model.Counted promoted = model.ticket(-5, null);
            return inParallel(
                            () -> model.gate.release(holder),
                            () -> model.gate.offer(promoted),
                            () -> promoted.context().properties().setPriority(5))
                    .then(() -> {
                        check(model.gate.holders().size() == 1 && model.gate.waiting() == 1, "one holds and one waits");
                        check(
                                promoted.isGranted() || first.presentPriority() == 5,
                                "the promoted waiter is served, or lends its priority");
                    });
        });
    }

    private static void acquire(Model model, Model.Counted ticket) {
        try {
            check(model.gate.offer(ticket) || ticket.await(Long.MAX_VALUE), "a wait with no deadline does not expire");
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        check(ticket.isGranted(), "a caller goes on only with a grant");
    }
}
