package io.fiberboot.fiber;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.testing.BuiltIn;
import io.fiberboot.testing.ModelCheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The handshake of {@link IdleCarriers}, {@link Inbox} and {@link Parker}. A lost wake-up shows as a hang. */
class WakeUpModelCheck extends ModelCheck {
    @Test
    void carrierOnItsWayToIdleMissesNoFiber() {
        explore(() -> {
            ModelCrew model = new ModelCrew(RoundRobin.factory(), 1);
            Carrier carrier = model.crew.carriers[0];
            Worker first = blocked(model);
            Worker second = blocked(model);
            Runnable takeBoth = () -> {
                Schedulable taken = awaitFiber(carrier);
                check(awaitFiber(carrier) != taken, "each fiber runs once");
            };

            return inParallel(takeBoth, () -> first.wake(WakeCause.OTHER), () -> second.wake(WakeCause.OTHER))
                    .then(() -> {
                        check(!model.crew.idle.any(), "a busy carrier does not count as idle");
                    });
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"SHARED_WORK", "WORK_STEALING"})
    void readyFiberNeverWaitsBehindABusyCarrierWhileAnotherIsIdle(BuiltIn algorithm) {
        explore(() -> {
            ModelCrew model = new ModelCrew(algorithm.factory(), 2);
            Worker first = blocked(model);
            Worker second = blocked(model);
            Runnable wakeBoth = () -> {
                first.wake(WakeCause.OTHER);
                second.wake(WakeCause.OTHER);
            };

            // Each carrier takes one fiber, which then computes for ever.
            return inParallel(() -> awaitFiber(model.become(0)), () -> awaitFiber(model.become(1)), wakeBoth)
                    .then(() -> {
                        check(
                                first.state() == Schedulable.RUNNING && second.state() == Schedulable.RUNNING,
                                "both fibers run");
                    });
        });
    }

    private static Worker blocked(ModelCrew model) {
        Worker fiber = model.fiber(0, 0, false);
        fiber.setState(Schedulable.BLOCKED);
        return fiber;
    }

    /** A carrier's loop up to its next slice, less the polling before it sleeps. */
    private static Schedulable awaitFiber(Carrier carrier) {
        Schedulable next = null;
        while (next == null) {
            carrier.collect();
            next = carrier.pick();
            if (next == null) {
                next = carrier.sleepUntilWork();
            }
        }
        carrier.shareSurplus();
        return next;
    }
}
